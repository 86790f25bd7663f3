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

test-services: install
	$(BIN)/pytest -m services

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
