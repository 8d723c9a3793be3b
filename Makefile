PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow lint benchmark

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

demo: install
	$(BIN)/hf-xfer demo --out out/demo

test: install
	$(BIN)/pytest -n 2 --dist loadgroup

test-slow: install
	$(BIN)/pytest -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers live in an environment of their own. yoyodyne asks for torchvision and torchaudio,
# which it does not use and which do not match every build of torch, and for an older Python.
.peers/installed:
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet -c constraints.txt torch
	.peers/bin/pip install --quiet --no-deps --ignore-requires-python yoyodyne==0.5.27
	.peers/bin/pip install --quiet minicons==0.3.39 'jsonargparse[signatures]<5' lightning maxwell \
		omegaconf PyYAML rich torchmetrics wandb
	touch $@

benchmark: install .peers/installed
	$(BIN)/python scripts/benchmark.py --peers .peers/bin/python
