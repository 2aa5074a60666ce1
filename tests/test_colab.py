"""Installing datc on Colab replaces none of the packages that are there."""

import tomllib
from importlib.metadata import PackageNotFoundError, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# From pip-freeze.txt of googlecolab/backend-info, at commit 003ff57 (Python 3.13).
PINS = """
anywidget==0.9.21 chardet==5.2.0 charset-normalizer==3.4.9 dask==2026.8.0 duckdb==1.3.2
fsspec==2025.12.0 h5netcdf==1.8.2 h5py==3.14.0 jinja2==3.1.6 joblib==1.6.0 matplotlib==3.10.0
numba==0.61.2 numpy==2.1.3 packaging==26.3 pandas==2.2.3 platformdirs==4.13.6
prompt-toolkit==3.0.53 protobuf==6.33.6 psutil==5.9.5 requests==2.32.4 rich==13.9.4
safetensors==0.8.0 scikit-learn==1.6.1 scipy==1.16.3 soundfile==0.14.0 starlette==1.10.0
tabulate==0.9.0 threadpoolctl==3.7.0 torch==2.11.0 typer==0.27.3 typing-extensions==4.16.0
uvicorn==0.54.0 xarray==2025.12.0 ml-dtypes==0.6.0 sympy==1.14.0 flatbuffers==25.12.19
"""
COLAB = dict(pin.split("==") for pin in PINS.split())


def wanted(texts):
    """These requirements, and those of each package that pip would have to add."""
    for one in map(Requirement, texts):
        name = canonicalize_name(one.name)
        if name == "datc" or (one.marker and not one.marker.evaluate({"extra": ""})):
            continue
        yield name, one
        if name not in COLAB:
            try:
                yield from wanted(requires(name) or [])
            except PackageNotFoundError:  # an extra that is not installed here
                continue


def test_colabs_versions_meet_the_bounds_of_datc_and_of_all_that_it_brings():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    extras = project["project"]["optional-dependencies"]
    for_users = [text for name in extras.keys() - {"test", "dev"} for text in extras[name]]
    needs = list(wanted(project["project"]["dependencies"] + for_users))
    assert {"duckdb", "psutil", "typer"} <= dict(needs).keys()
    unmet = [str(one) for name, one in needs if name in COLAB and COLAB[name] not in one.specifier]
    assert unmet == []
