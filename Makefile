# 3.11 comes first: only there does the face detector install with its weights built in.
PYTHON ?= $(shell python3.11 -c '' 2>/dev/null && echo python3.11 || echo python3)
BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: serve test lint bench accuracy models

serve: .venv/installed
	$(BIN)/lipspot serve

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(DATA)

accuracy: .venv/installed-dev
	$(BIN)/python -m benchmarks.accuracy $(DATA)

models: .venv/installed
	$(BIN)/lipspot train $(DATA)/train/* --recipe default --output models/shipped/default.json --force
	$(BIN)/lipspot train $(DATA)/train/* --recipe paper --output models/shipped/paper.json --force

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
