PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo demo-kubernetes test bench lint format crds migration

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Broker needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: install
	$(BIN)/broker demo $(ARGS)

demo-kubernetes: install
	$(BIN)/python -m tests.kubernetes_demo

test: install
	@$(BIN)/python -m compileall -q broker api migrations  # once, and not in each process that a test starts
	$(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .

crds: install
	$(BIN)/python -m broker.operator.files

migration: install
	$(BIN)/python migrations/draft.py "$(NAME)"
	$(BIN)/ruff format migrations
