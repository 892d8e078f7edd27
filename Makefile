# Every target does its own set-up, in .venv and .tools.
PYTHON ?= python3
ENGINE ?= extractive
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
# Without cached bytecode, each of the many processes that a run starts would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo smoke test test-system chaos overlap bench lint lock wheels nats-server

demo: .venv/.product nats-server
	COPYDESK_DATA_DIR=.copydesk $(BIN)/copydesk run "Which job queue suits a small team?" \
		--pipeline tech-comparison --subject Larkspur --subject Ottermill --subject Quillon \
		--source examples/vendors --engine $(ENGINE) --out out/demo

# A small paid run: it needs ANTHROPIC_API_KEY, and costs $1 at the most.
smoke: .venv/.product nats-server
	COPYDESK_DATA_DIR=.copydesk COPYDESK_EDITOR_MAX_TOKENS=8000 COPYDESK_CHECKER_MAX_TOKENS=8000 \
		$(BIN)/copydesk run "What does Larkspur cost?" --pipeline brief --source examples/vendors \
		--budget 1 --out out/smoke

test: .venv/.development nats-server
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder -m "not system" $(ARGS)

test-system: .venv/.development nats-server
	$(BIN)/pytest -n 2 --dist loadfile -m system $(ARGS)

chaos: .venv/.development nats-server
	$(BIN)/python -m tests.chaos $(ARGS)

overlap: .venv/.development nats-server
	$(BIN)/python -m tests.chaos.overlap $(ARGS)

bench: .venv/.development nats-server .tools/langgraph/.installed
	$(BIN)/python -m tests.benchmarks.speed --langgraph .tools/langgraph/bin/python $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: | $(UV)
	$(UV) pip compile -q --universal --python-version 3.11 --no-header pyproject.toml -o requirements.lock
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--extra dev --extra browser -c requirements.lock -o requirements-dev.lock

wheels: .venv/.product
	@sh .ci/check-wheels.sh $(UV)

nats-server: .venv/.product
	@sh deploy/get-nats-server.sh $(UV) .venv

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install -q uv

# The step benchmark's rival, kept out of the product's environment.
.tools/langgraph/.installed: | $(UV)
	$(UV) venv -q --allow-existing --python '>=3.11,<3.15' .tools/langgraph
	$(UV) pip install -q --python .tools/langgraph langgraph langgraph-checkpoint-sqlite
	@touch $@

.venv/.product: requirements.lock pyproject.toml | $(UV)
	$(UV) venv -q --allow-existing --python '>=3.11,<3.15' .venv
	$(UV) pip install -q --python .venv -r requirements.lock -e .
	@touch $@

.venv/.development: requirements-dev.lock .venv/.product
	$(UV) pip install -q --python .venv -r requirements-dev.lock
	@touch $@
