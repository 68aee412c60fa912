PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint fixtures install

demo: install
	$(BIN)/python -m harness method=coc bench=fresh model=smollm2_360m limit=24

test: install
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(PYTEST_ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

fixtures: install
	rm -rf tests/fixtures/replay
	$(BIN)/python -m harness -m method=cot,pot,coc bench=fresh model=smollm2_360m limit=12 cache=false \
		results_dir=tests/fixtures/replay

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[test,lint]"
	touch $@
