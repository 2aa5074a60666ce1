"""Run every benchmark that needs no data of its own: `python benchmarks`, on a quiet machine."""

import subprocess
import sys
from pathlib import Path

missed = []
for name in "speed", "interfaces", "commands", "readers", "page", "workers", "gpu":
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
        missed.append(name)
sys.exit(f"Missed or failed: {', '.join(missed)}" if missed else 0)
