# The embedder's runtime, onnxruntime, has no build for a later Python yet.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN = .venv/bin

PYTEST = $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile
# uv is many times quicker, but knows nothing of a mirror that pip is set to use.
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python $(1) || $(BIN)/python -m pip install --quiet $(1)

.PHONY: run test test-postgres test-faults faults check bench

run: .venv/.run
	@exec $(BIN)/python manage.py serve $(ARGS)

test: .venv/.dev
	$(PYTEST) --ignore tests/faults $(ARGS)

test-postgres: .venv/.dev
	$(BIN)/python -m tests.services $(PYTEST) -p tests.database_only $(ARGS)

test-faults: .venv/.dev
	$(BIN)/python -m pytest -q tests/faults $(ARGS)

faults: .venv/.dev
	$(BIN)/python -m tests.faults embedded $(ARGS)
	$(BIN)/python -m tests.faults scaled $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/uv: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null \
		|| { echo "Tidy Chat needs Python $(VERSION). Install it, or set PYTHON= to its path."; exit 1; }
	@echo "Setting up .venv. This happens once."
	@$(PYTHON) -m venv --clear .venv
	@$(BIN)/python -m pip install --quiet uv
	@touch $@

.venv/.run: requirements.txt pyproject.toml $(BIN)/uv
	@$(call INSTALL,--editable .)
	@touch $@

# Tests start many processes, each of which would compile its imports if it may not cache them.
.venv/.dev: export UV_COMPILE_BYTECODE = 1
.venv/.dev: requirements.txt pyproject.toml $(BIN)/uv
	@$(call INSTALL,--editable '.[dev]')
	@touch $@ .venv/.run
