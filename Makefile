PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test check check-install check-floors format bench install

demo: $(VENV)/installed
	$(BIN)/scotoma demo

install: $(VENV)/installed

test: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

check: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Two new environments and two demos: too slow for `make test`, so run it before a release.
check-install:
	$(PYTHON) scripts/check_install.py $(ARGS)

check-floors:
	$(PYTHON) scripts/check_floors.py

format: $(VENV)/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# All run, even after one has missed its target. `make bench ONLY=engine` runs one, and ARGS is given to it.
# `make bench SERVER=http://localhost:8080/v1` times an OpenAI-style server on the standard job too.
ONLY ?= standard_job decoding_host engine hosted_throughput corruptions caption_metrics captioning notation dashboard slices gate early_stopping limit why
bench: $(VENV)/installed-dev
	@status=0; for name in $(ONLY); do echo "== $$name"; \
		SERVER="$(SERVER)" $(BIN)/python bench/$$name.py $(ARGS) || status=1; done; exit $$status

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[torchvision]"
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[torchvision,anthropic,google,diffusers,mlflow,ray,notation,dev]"
	touch $@ $(VENV)/installed
