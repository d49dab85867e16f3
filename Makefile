PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint verify benchmark catalogs

demo: .venv/installed
	$(BIN)/grader demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

verify: .venv/installed
	$(BIN)/grader golden --check
	$(BIN)/grader verify
	$(BIN)/grader verify --course examples/methods

catalogs: .venv/installed
	$(BIN)/python -m tests.catalogs

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.peers

# Debian's Python has no ensurepip, so the pip outside fills the environment.
.venv/bin/python:
	$(PYTHON) -m venv --without-pip .venv

.venv/installed: pyproject.toml | .venv/bin/python
	$(PYTHON) -m pip --python $(BIN)/python install --quiet pip --editable .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/python
	$(PYTHON) -m pip --python $(BIN)/python install --quiet pip --editable '.[dev]'
	touch $@ .venv/installed
