PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
PYTEST = .venv/bin/pytest --numprocesses auto --dist loadfile

.PHONY: study test test-fast lint check-python

study: .venv/.reviews
	.venv/bin/dvc repro

test: .venv/.test
	$(PYTEST)

test-fast: .venv/.test
	$(PYTEST) -m "not dvc and not slow"

lint: .venv/.test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# A marker file for each extra of pyproject.toml that has been installed.
.venv/.%: pyproject.toml constraints.txt | .venv/bin/pip check-python
	.venv/bin/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@

.venv/bin/pip: | check-python
	$(PYTHON) -m venv .venv

# An existing .venv keeps the Python that it was created with, so that is the one to check.
check-python: INTERPRETER = $(or $(wildcard .venv/bin/python),$(PYTHON))
check-python:
	@$(INTERPRETER) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { \
	  echo "termwise needs Python 3.14 or later. $(INTERPRETER) --version gives: $$($(INTERPRETER) --version 2>&1)"; \
	  echo "Name a newer one, as in: $(if $(wildcard .venv),rm -r .venv && )make PYTHON=python3.15"; \
	  exit 1; } >&2
