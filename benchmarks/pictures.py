"""Make the pictures of docs/plots.md and of the grid search example again. It needs Chromium.

python benchmarks/pictures.py
"""

import contextlib
import re
import runpy
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parents[1] / "docs"
IMAGES = DOCS / "images"
# The report is long, so its picture keeps the head, the clusters, the weekdays and the timeline.
ABRIDGED = """
main > * { display: none; }
h1, #clusters + div, #clusters + div + p + figure, #when + p + div, .timeline { display: block; }
.tiles { display: grid; }
.panels { grid-template-columns: repeat(4, 1fr); }
footer { display: none; }
"""


def main() -> None:
    code = re.findall(r"^```python\n(.*?)^```", (DOCS / "plots.md").read_text("utf-8"), re.M | re.S)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec("\n".join(code), {})
        runpy.run_path(str(DOCS.parent / "examples" / "grid_search.py"))
        for picture in Path().glob("*.png"):
            shutil.copy(picture, IMAGES)
        photograph(Path("report.html").resolve())


def photograph(report: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1060, "height": 600})
        tab.goto(report.as_uri())
        tab.add_style_tag(content=ABRIDGED)
        tab.screenshot(path=IMAGES / "report.png", full_page=True)


if __name__ == "__main__":
    main()
