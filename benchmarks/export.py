"""Whether exported models give datc's labels, where there is only onnxruntime and NumPy.

    python benchmarks/export.py PYTHON DATA/sources DATA/uea10 [--paper]

PYTHON is the interpreter of such an environment. The exit status is 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from support import Targets, cases, default_model, seconds

from datc import DeepActiveTimeSeriesClustering

# A batch of 1, then 2, 7 and 64, and so on in turn, until the series are used up.
RUN = """
import itertools, sys, time, numpy as np, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession("model.onnx", options)
X = np.load("X.npy").astype("f4" if session.get_inputs()[0].type == "tensor(float)" else "f8")
edges = itertools.accumulate(itertools.cycle([1, 2, 7, 64]))
parts = np.split(X, list(itertools.takewhile(len(X).__gt__, edges)))
start = time.process_time()
found = [session.run(["label", "unfamiliar"], {"X": part}) for part in parts]
np.savez("found.npz", *map(np.concatenate, zip(*found)), time.process_time() - start)
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--paper", action="store_true")
    given, targets = parser.parse_args(), Targets()
    for case in (case for folder in given.folders for case in cases(folder, 0)):
        model = default_model(case.budget, n_clusters="auto", question="group")
        if given.paper:
            asking = {"oracle": "labels", "budget": case.budget, "random_state": 0}
            model = DeepActiveTimeSeriesClustering.paper(len(set(case.y)), **asking)
        model.fit(case.X, case.y, sources=case.sources)
        with tempfile.TemporaryDirectory() as scratch:
            exporting = seconds(model.export_onnx, file := Path(scratch, "model.onnx"))
            np.save(file.with_name("X.npy"), case.X)
            subprocess.run([given.python.absolute(), "-c", RUN], cwd=scratch, check=True)
            labels, unfamiliar, running = np.load(file.with_name("found.npz")).values()
            megabytes = file.stat().st_size / 1e6
        own, assessing = model.assess(case.X), seconds(model.assess, case.X)
        print(
            f"{case.name}: {megabytes:.0f} MB in {exporting:.0f} s, {running / assessing:.1f} "
            f"times the time of assess, same flag for {(unfamiliar == own.unfamiliar).mean():.2%}"
        )
        targets.check(f"{case.name}: same label", (labels == own.labels).mean(), at_least=0.999)
    sys.exit(targets.missed)
