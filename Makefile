PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-browser test-packaging soak check

demo: $(INSTALLED)
	$(BIN)/graphmem demo

test: $(INSTALLED)
	$(BIN)/pytest

test-browser test-packaging: test-%: $(INSTALLED)
	$(BIN)/pytest -m $*

soak: $(INSTALLED)
	$(BIN)/pytest -m soak --capture=no

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(INSTALLED): pyproject.toml .venv/pyvenv.cfg | $(UV)
	$(UV) pip install --python $(BIN)/python --compile-bytecode --upgrade --editable '.[dev]'
	touch $@

# uv finds the interpreter that .python-version names, or downloads it.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --clear .venv

# Runs outside the checkout, where a pyenv shim would read .python-version and fail if that version is not installed.
$(UV):
	cd / && $(PYTHON) -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet uv
