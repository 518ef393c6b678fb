# python3 if it is supported, or else the newest one that is. gensim 4.4 has no build for 3.14.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
    $$python -c '$(SUPPORTED)' 2>/dev/null && echo $$python && exit; done; echo python3)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo install test lint kernels results check-install

demo: install
	$(BIN)/embedtool demo

install: $(VENV)/.installed

test: $(VENV)/.dev $(VENV)/.spacy-model
	$(MAKE) -j 2 lint kernels
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Both of pytest's processes need these kernels, and would each compile them.
kernels:
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	PYTHONDONTWRITEBYTECODE= $(BIN)/embedtool build docs --run "$$work" -q >/dev/null

results: install
	$(BIN)/python docs/reproduce.py $(DATA) $(TABLES)

# A wheel and the git URL of HEAD, each in a new environment outside the checkout, must run the demo.
check-install: install
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	git clone -q . "$$work/clone"; \
	$(BIN)/pip wheel -q --no-deps -w "$$work" "$$work/clone"; \
	for source in "$$work"/embedtool-*.whl "git+file://$(CURDIR)"; do \
	    $(PYTHON) -m venv --clear "$$work/env"; \
	    "$$work/env/bin/pip" install -q -c constraints.txt "$$source"; \
	    (cd "$$work/env" && bin/embedtool demo); \
	done

$(VENV)/.installed: setup.cfg constraints.txt
	@$(PYTHON) -c '$(SUPPORTED)' 2>/dev/null || { \
	    echo "embedtool needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=PATH" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -c constraints.txt -e .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/pip install -c constraints.txt -e '.[dev]'
	touch $@

# spaCy's English model is not on PyPI. If it cannot be had, the tests that need it skip.
$(VENV)/.spacy-model: $(VENV)/.dev
	-if command -v micromamba >/dev/null; then \
	    micromamba create -y -q -p "$(abspath $(VENV))/model" -c conda-forge --no-deps spacy-model-en_core_web_sm \
	    && cp -R $(VENV)/model/en_core_web_sm* $(VENV)/lib/python3*/site-packages/; \
	else $(BIN)/python -m spacy download en_core_web_sm; fi && touch $@
