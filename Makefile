# Each target first sets up its environment, and again when pyproject.toml changes.
PYTHON ?= python3
# The release that the manual's figures were measured with. Other systems take the newest they have.
TORCH ?= torch==2.13.0; sys_platform == 'linux'
OLDEST ?= .venv-oldest
# One worker more than cores, as the tests of the page and the commands often wait.
WORKERS ?= $(shell $(PYTHON) -c "import os; print(os.cpu_count() + 1)")
TESTS ?= -n $(WORKERS) --dist worksteal
CHOSEN ?= not slow
BIN := .venv/bin

.PHONY: demo test test-all test-oldest docs benchmark

demo: .venv/.runs
	$(BIN)/datc demo

test: .venv/.develops node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check
	$(BIN)/python -m compileall -q src  # or every process that a test starts would do it
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -m "$(CHOSEN)" $(TESTS)

test-all:
	$(MAKE) test CHOSEN=

test-oldest: $(OLDEST)/.tests
	OMP_NUM_THREADS=1 $(OLDEST)/bin/pytest -q $(TESTS)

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

# Only the checks of the page's scripts need Node.
node_modules/.installed: package-lock.json
	npm ci --silent --no-audit --no-fund --ignore-scripts
	touch $@

# uv pins each dependency to its lowest release. The oldest wheels need Python 3.11 or 3.12.
$(OLDEST)/.tests: pyproject.toml
	test -x $(OLDEST)/bin/python || $(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/pip install -q uv
	$(OLDEST)/bin/uv pip compile -q pyproject.toml --extra all --resolution lowest-direct \
		--python $(OLDEST)/bin/python > $(OLDEST)/pins.txt
	$(OLDEST)/bin/uv pip install -q --python $(OLDEST)/bin/python -r $(OLDEST)/pins.txt -e ".[test]"
	touch $@
