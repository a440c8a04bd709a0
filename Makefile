PYTHON ?= python3
PORT ?= 8501
BIN := .venv/bin

.PHONY: run test check bench install

run: install
	$(BIN)/cvd app --port $(PORT)

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install
	$(BIN)/pip install --quiet -r requirements.txt -e '.[bench]'
	$(BIN)/python -m benchmarks

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@
