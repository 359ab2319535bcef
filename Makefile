ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := .venv/$(SCRIPTS)
# The explorer's test of accessibility. Without npm it is skipped.
AXE := $(if $(shell command -v npm),node_modules/axe-core)

.PHONY: demo test test-quick lint constraints

demo: .venv/.demo
	$(BIN)/wordstitch demo -o sotu.model --force

test: .venv/.dev $(AXE)
	$(BIN)/pytest -q -n 2

test-quick: .venv/.dev
	$(BIN)/pytest -q -n 2 -m "not slow and not browser"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins the latest releases that pyproject.toml allows, from a new environment.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m pip freeze --exclude-editable > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

node_modules/axe-core: Makefile
	npm install --prefix . --no-save --no-package-lock --no-audit --no-fund --ignore-scripts --silent axe-core@4.14.2
	touch $@

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

# A stamp per extra, renewed when the dependencies change.
.venv/.%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
