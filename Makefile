PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-services lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/tools: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/sidescore demo

test: .venv/tools
	$(BIN)/pytest

test-services: .venv/tools .services/installed
	$(BIN)/pytest -m services

# Needs Debian or Ubuntu, unless the programs are on PATH already.
.services/installed: tests/services/install tests/services/kafka.pom.xml $(wildcard tests/services/model_server*)
	tests/services/install
	touch $@

lint: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
