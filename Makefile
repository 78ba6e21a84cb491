PYTHON ?= python3
OLDEST_PYTHON ?= 3.11
NEWEST_PYTHON ?= 3.15
BIN := .venv/bin
READY := .venv/.ready
TOOLS := $(CURDIR)/.tools
# The commit that the benchmark compares with.
RELEASE ?= 12db836
RELEASE_BIN := $(TOOLS)/$(RELEASE)/bin
CONDA := micromamba create --quiet --yes --channel conda-forge
# Snapshots hold only for the pinned Textual and Rich: older ones pad a table differently.
UNPINNED := --ignore tests/browser/test_snapshots.py

.PHONY: demo test test-lowest test-newest test-oldest-system test-wine soak lint bench screenshots

# The demo keeps a choice of its own, so the user's stays as it is.
demo: export ARX_MEANING_FILE = $(CURDIR)/.venv/meaning.json
demo: $(READY)
	@$(BIN)/arx meaning on >/dev/null || { echo "The demo will search by keywords alone."; sleep 2; }
	@$(BIN)/python -m compileall -q arx_engine arx_tui arx_mcp
	$(BIN)/arx demo

test: $(READY)
	$(BIN)/pytest -n auto

# The oldest Python with the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(OLDEST_PYTHON) .venv/lowest
	$(BIN)/uv pip compile --quiet --python .venv/lowest --resolution lowest-direct --extra meaning pyproject.toml > .venv/lowest/bounds.txt
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/bounds.txt --editable '.[dev]'
	.venv/lowest/bin/pytest $(UNPINNED) $(or $(ARGS),-n auto)

# The newest Python with the newest version of everything.
test-newest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv/newest
	$(BIN)/uv pip install --quiet --python .venv/newest --editable '.[dev]'
	.venv/newest/bin/pytest $(UNPINNED) $(or $(ARGS),-n auto)

# The oldest SQLite and git that arx supports. Python may be linked with functions that this SQLite lacks, and that arx
# never calls, so the usual library is loaded too, behind the old one.
test-oldest-system: $(READY)
	test -d $(TOOLS)/sqlite || $(CONDA) --prefix $(TOOLS)/sqlite --no-deps sqlite=3.34
	test -d $(TOOLS)/git || $(CONDA) --prefix $(TOOLS)/git git=2.31
	mkdir -p $(TOOLS)/oldest && ln -sf ../git/bin/git $(TOOLS)/oldest/
	usual=$$(ldd $$($(BIN)/python -c 'import _sqlite3; print(_sqlite3.__file__)') | awk '/libsqlite3/ {print $$3}'); \
	export PATH="$(TOOLS)/oldest:$$PATH" LD_PRELOAD="$(TOOLS)/sqlite/lib/libsqlite3.so.0 $$usual"; \
	$(BIN)/python -c 'import sqlite3; print(sqlite3.sqlite_version)' | grep -F 3.34 && $(BIN)/pytest $(or $(ARGS),-n auto)

# The engine and the command line, with Windows' Python.
test-wine: $(READY)
	tests/wine.sh $(or $(ARGS),-n 2 tests/engine tests/importing tests/cli)

soak: $(READY)
	$(BIN)/python -m tests.soak $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) $(RELEASE_BIN)
	$(BIN)/python -m tests.bench $(RELEASE_BIN) $(ARGS)
	$(if $(ARGS),,for part in browsing checking hooks nested site meaning; do $(BIN)/python -m tests.bench.$$part || exit; done)
	$(if $(ARGS),,$(BIN)/python -m tests.bench.importing $(RELEASE_BIN))

$(RELEASE_BIN): | $(READY)
	mkdir -p $(TOOLS)/$(RELEASE)/source && git archive $(RELEASE) | tar -x -C $(TOOLS)/$(RELEASE)/source
	$(PYTHON) -m venv $(TOOLS)/$(RELEASE)
	$(RELEASE_BIN)/python -m pip install --quiet --constraint constraints.txt $(TOOLS)/$(RELEASE)/source

screenshots: $(READY)
	$(BIN)/python -m tests.screenshots
	$(BIN)/python -m tests.exporting.screenshots

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q arx_engine arx_tui arx_mcp
	touch $@
