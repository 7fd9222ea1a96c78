PYTHON ?= python3
WORKERS ?= 5
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# The tests start hundreds of Python processes, each of which would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help chaos failover cluster-drill demo check test lint bench
.PHONY: style types quick-tests all-tests

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile

demo: .venv/.installed ## Run a day of CRM events through a throwaway Kafka, Ray and Postgres
	$(BIN)/chessboard demo

cluster-drill: .venv/.installed ## Run `ray up` on three hosts made of namespaces and disturb them under load; needs root
	$(BIN)/python -m chaos.cluster

chaos: .venv/.installed ## Load the service under 1,000 faults in 5 seeded schedules, in about 20 minutes
	$(BIN)/python -m chaos $(ARGS)

failover: .venv/.installed ## Measure latency with one actor killed, and each fault's recovery time
	$(BIN)/python -m chaos.failover $(ARGS)

# On a cold cache mypy would keep the other cores idle for long, so it runs beside the tests.
check: style ## Run `make lint` and the tests that need no server, in seconds
	@$(MAKE) --no-print-directory --jobs 2 types quick-tests

test: style ## Run `make lint` and every test
	@$(MAKE) --no-print-directory --jobs 2 types all-tests

quick-tests: .venv/.installed-dev
	$(BIN)/pytest --quiet --numprocesses 2 -m 'not servers' $(ARGS)

# A worker and its servers use about half a core. Many more workers would starve their services.
all-tests: .venv/.installed-dev
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder $(ARGS)

bench: .venv/.installed ## Measure against a Spring Kafka consumer and the targets
	$(BIN)/python -m bench $(ARGS)

lint: style types ## Check style, formatting, types and import rules

style: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports

types: .venv/.installed-dev
	$(BIN)/mypy

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the Python packages into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the Python packages and the test tools into .venv"
	@$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.installed
