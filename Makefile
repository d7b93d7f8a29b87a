PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
WORKS := This needs Python 3.11 to 3.15 on 64-bit Linux, macOS or x64 Windows, and 3.13 at most on an \
Intel Mac. Name such a Python with: make PYTHON=python3.13
NEWEST := (3, 13 if (sys.platform, platform.machine()) == ("darwin", "x86_64") else 15)

.PHONY: run test test-slow test-databases check install

run: $(INSTALLED)
	$(BIN)/python -m dtcore app $(ARGS)

test: $(INSTALLED)-tests
	@$(BIN)/python -m tests.browser.install
	@$(BIN)/python -m compileall -q dtcore
	$(BIN)/python -m dtcore.warm_up
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 3 --dist worksteal $(ARGS)

test-slow:
	$(MAKE) test ARGS="-m slow $(ARGS)"

test-databases: $(INSTALLED)-databases
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -m server $(ARGS)

check: $(INSTALLED)-tests node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent check

node_modules: package-lock.json
	npm ci --silent
	@touch $@

install: $(INSTALLED)-tests

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import platform, sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= $(NEWEST) else "$(WORKS)")'
	@echo 'Installing into $(VENV). This takes a minute or two, once.'
	$(PYTHON) -m venv $(VENV)
	$(PIP) --only-binary :all: --constraint requirements.txt -e . \
		|| { echo 'The packages could not be installed. $(WORKS)' >&2; exit 1; }
	@touch $@

$(INSTALLED)-tests: $(INSTALLED) requirements-notebooks.txt
	@echo "Installing the tests' tools, once."
	$(PIP) --only-binary :all: -r requirements.txt -r requirements-notebooks.txt
	@touch $@

$(INSTALLED)-databases: $(INSTALLED)-tests requirements-databases.txt
	@echo "Installing Spark and the databases' drivers, once."
	$(PIP) --constraint requirements.txt -r requirements-databases.txt
	@touch $@
