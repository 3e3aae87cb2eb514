# Everything is set up on first use, inside this folder. PYTHON=... chooses the interpreter.
ARGS ?=
PREFIX ?= $(HOME)/.local
SESSIONS ?= 10000
SEED ?= 1

BIN := .venv/bin
RUNNABLE := .venv/.runnable
COMPILED := .venv/.compiled
DEVELOPABLE := .venv/.developable
PACKAGING := pyproject.toml src/hatch_build.py $(wildcard bin/*)
SOURCES := $(shell find src/fzf_ai -type f ! -name '*.pyc')
PIP := -m pip --quiet --disable-pip-version-check
TOOL := PYTHONPATH=tests $(BIN)/python -m
CORPUS := .bench/home-$(SESSIONS)-$(SEED)
CONTESTANTS := --ours .bench/ours/bin --peer .bench/peer/bin/fr
OR_CANCELLED := || test $$? = 130

.PHONY: help run demo install test check stress completions docs screenshot bench bench-wide

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

run: $(COMPILED) ## open the picker; ARGS=... are its arguments
	@env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u ARGS $(BIN)/fzf-ai $(ARGS) $(OR_CANCELLED)

demo: $(COMPILED) ## open the picker on an invented history, with stand-in agents
	@$(TOOL) tools.demo $(ARGS) $(OR_CANCELLED)

install: $(COMPILED) ## link this checkout's commands into PREFIX/bin (~/.local/bin)
	mkdir -p "$(PREFIX)/bin"
	ln -sf "$$PWD"/$(BIN)/fzf-ai* "$(PREFIX)/bin"

test: $(DEVELOPABLE) $(COMPILED) ## run the tests; ARGS=... go to pytest
	$(BIN)/python -m pytest --numprocesses auto $(ARGS)

check: $(DEVELOPABLE) ## check style, formatting and types
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy

stress: $(DEVELOPABLE) $(COMPILED) ## run the stress tests at their full size
	FZFAI_STRESS=1 $(BIN)/python -m pytest tests/stress $(ARGS)

completions: $(RUNNABLE) ## regenerate completions/
	$(TOOL) tools.completions

docs: $(RUNNABLE) ## regenerate the key table in docs/picker.md
	$(TOOL) tools.key_docs

screenshot: $(DEVELOPABLE) $(COMPILED) ## regenerate docs/screenshot.svg; needs tmux
	$(TOOL) tools.screenshot

bench: $(DEVELOPABLE) .bench/ours/.installed .bench/peer/.installed $(CORPUS)/needles.json ## race fast-resume
	$(TOOL) bench.race $(CORPUS) $(CONTESTANTS) $(ARGS)

bench-wide: $(DEVELOPABLE) .bench/ours/.installed .bench/peer/.installed $(CORPUS)/needles.json ## time the hard cases
	$(TOOL) bench.wide $(CORPUS) $(CONTESTANTS) $(ARGS)

$(BIN)/pip:
	@for python in $(if $(PYTHON),"$(PYTHON)",python3 python3.15 python3.14 python3.13 python3.12 python3.11); do \
		if "$$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then \
			echo "Setting up .venv with $$("$$python" --version)" >&2; \
			exec "$$python" -m venv .venv; \
		fi; \
	done; \
	echo "fzf-ai needs Python 3.11 or later, but found: $$("$(or $(PYTHON),python3)" --version 2>&1)" >&2; \
	echo "Install a newer one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python" >&2; \
	exit 1

$(RUNNABLE): $(PACKAGING) | $(BIN)/pip
	@$(BIN)/python $(PIP) install --editable .
	@touch $@

$(DEVELOPABLE): $(PACKAGING) | $(BIN)/pip
	$(BIN)/python $(PIP) install --editable '.[dev]'
	@touch $@ $(RUNNABLE)

# Where PYTHONDONTWRITEBYTECODE is set, Python would otherwise compile every module at every start.
$(COMPILED): $(RUNNABLE) $(SOURCES)
	@$(BIN)/python -m compileall -q src/fzf_ai
	@touch $@

# From a wheel, as users have it; pip compiles the bytecode.
.bench/ours/.installed: $(PACKAGING) $(SOURCES) | $(BIN)/pip
	rm -rf .bench/wheel
	$(BIN)/python $(PIP) wheel --no-deps --wheel-dir .bench/wheel .
	test -d $(@D) || $(BIN)/python -m venv $(@D)
	$(@D)/bin/python $(PIP) install --compile --force-reinstall "$$(echo .bench/wheel/*.whl)[mcp]"
	@touch $@

.bench/peer/.installed: | $(BIN)/pip
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/python $(PIP) install --compile fast-resume
	@touch $@

$(CORPUS)/needles.json: tests/bench/make_corpus.py | $(BIN)/pip
	rm -rf $(CORPUS)
	$(TOOL) bench.make_corpus $(CORPUS) --sessions $(SESSIONS) --seed $(SEED)
	sync
