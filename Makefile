PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-services lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/sidescore demo

test: install
	$(BIN)/pytest

test-services: install .services/installed
	$(BIN)/pytest -m services

# Needs Debian or Ubuntu, unless the programs are on PATH already.
.services/installed: tests/services/install tests/services/kafka.pom.xml $(wildcard tests/services/model_server*)
	tests/services/install
	touch $@

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
