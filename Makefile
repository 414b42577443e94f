# Needs only Python 3.11+ and make. To choose the interpreter: make PYTHON=python3.13 run
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check
# An older pip shows no progress while it unpacks, which is half of the wait.
INSTALL := $(PIP) -q 'pip>=25.1' && $(PIP) -c requirements.txt
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

.PHONY: help run demo up test test-manual test-installs lint

help:
	@echo "make run    serve live news"
	@echo "make demo   serve a fictional archive, offline"
	@echo "make up     start the production stack in Docker"
	@echo "make test   run the tests"
	@echo "make lint   check style, types and imports"

run: .venv/run.stamp
	@$(BIN)/news-agent serve

demo: .venv/run.stamp
	@$(BIN)/news-agent serve --demo

up:
	@sh deploy/up.sh

test: .venv/dev.stamp
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 4 --dist loadfile --ignore tests/manual

test-manual: .venv/dev.stamp
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist loadfile tests/manual

test-installs: .venv/dev.stamp
	$(BIN)/pytest -m installs tests/manual/test_installs.py

lint: .venv/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@echo "Making .venv."
	@for python in $(PYTHON) python3.14 python3.13 python3.12 python3.11; do \
		"$$python" $(NEW_ENOUGH) 2>/dev/null || continue; \
		"$$python" -m venv .venv && exit; \
		echo "Cannot make .venv. On Debian or Ubuntu: apt install python3-venv" >&2; exit 1; \
	done; \
	echo "News Agent needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo missing)." >&2; \
	echo "Install one, or name it: make PYTHON=/path/to/python $(MAKECMDGOALS)" >&2; exit 1

.venv/run.stamp: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into .venv. This is done once, and takes a minute or two."
	@$(INSTALL) -e '.[exports]'
	@touch $@

.venv/dev.stamp: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into .venv, with the test tools. This is done once, and takes a minute or two."
	@$(INSTALL) -e '.[exports,dev]'
	@touch .venv/run.stamp $@
