PYTHON ?= python$(shell cat .python-version)
GRAPH ?= starter
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --quiet --constraint constraints.txt
STUBS ?= core
DATA ?= $(CONSILIENCE_DATA)
TOOLS := redis-server grpcurl chromium openssl kubectl kube-apiserver etcd promtool strace ip
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo install test test-deploy soak lint stubs bench

# GRAPH is `starter`, `hetionet` (downloaded) or a folder; DRUG is optional.
demo: install
	@$(BIN)/consilience demo "$(GRAPH)" $(if $(DRUG),--drug "$(DRUG)")

install: .venv/.installed

test: .venv/.developing
	@scripts/install-tools $(TOOLS)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

test-deploy: .venv/.developing
	@scripts/install-tools $(TOOLS) buildah debootstrap docker-compose
	$(BIN)/python -m pytest -m deploy $(ARGS)

soak: .venv/.developing
	@scripts/install-tools $(TOOLS)
	$(BIN)/python -m pytest --soak --timeout=3600 -rP tests/production/test_faults.py \
		tests/production/test_rollout.py tests/production/test_overload.py $(ARGS)

lint: .venv/.developing
	@scripts/install-tools buf
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports
	buf lint
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(MAKE) --silent stubs STUBS="$$fresh" \
		&& diff -r -x __init__.py -x __pycache__ "$$fresh/consilience/v1" core/consilience/v1 \
		|| { echo "The stubs are stale: run make stubs"; exit 1; }

stubs: .venv/.developing
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(STUBS) --pyi_out=$(STUBS) protos/consilience/v1/*.proto
	$(BIN)/python -m grpc_tools.protoc -Iprotos --grpc_python_out=$(STUBS) $$(grep -l '^service' protos/consilience/v1/*.proto)

# DATA is as for the tests. ARGS may name some of: embedding counting scale serving.
bench: .venv/.benchmarking
	@scripts/install-tools redis-server
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes"
	@$(PIP) --editable .
	@touch $@

.venv/.developing: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, with the development tools"
	@$(PIP) --editable '.[dev]'
	@touch .venv/.installed $@

.venv/.benchmarking: .venv/.developing
	@echo "Installing the peers into .venv"
	@$(PIP) --editable '.[bench]'
	@touch $@
