PYTHON ?= python3
DATA ?= ../shared/data
ARCH ?= aarch64
PYTHON_ABOARD ?= 3.11

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint config models peer bench fuzz bundle

demo: .venv/with-shore
	.venv/bin/forepeak demo $(ARGS)

test: .venv/with-dev
	.venv/bin/pytest -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/with-dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

# config.toml is made from the sample.toml of the agent and of each plugin.
config: .venv/with-dev
	.venv/bin/forepeak config sample > config.toml

models: .venv/with-dev
	.venv/bin/forepeak train all $(DATA)

# Signal K, for its output's test and for the benchmark. Needs micromamba.
peer: .venv/with-dev
	.venv/bin/python benchmarks/signalk_peer.py

bench: peer
	.venv/bin/python benchmarks/peer.py $(DATA) $(ARGS)

fuzz: .venv/with-dev
	.venv/bin/pip install --quiet atheris
	.venv/bin/python tests/fuzz.py $(ARGS)

bundle: .venv/bin/pip
	systemd/bundle.sh $(ARCH) $(PYTHON_ABOARD)

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.PRECIOUS: .venv/with-%
.venv/with-%: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable '.[$*]'
	touch $@
