# Each target first sets up .venv, and again when pyproject.toml changes.
PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: demo test docs benchmark

demo: .venv/.runs
	$(BIN)/datc demo

test: .venv/.develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

docs: .venv/.develops
	$(BIN)/sphinx-build -q -W --keep-going docs docs/_build

benchmark: .venv/.develops
	$(BIN)/python benchmarks

.venv/.runs: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q "$(TORCH)"
	$(BIN)/pip install -q -e .
	touch $@

.venv/.develops: .venv/.runs
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
