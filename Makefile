PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CONSTRAINTS ?= constraints.txt
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint $(CONSTRAINTS)
MODEL ?= Qwen/Qwen3-8B
PORT ?= 8000
# The install leaves compiling to the first import. Unless that is kept, every process pays for it again.
unexport PYTHONDONTWRITEBYTECODE
FOLDERS := cli flows studies sdk agents stores models prompts formats core

.PHONY: demo test test-oldest test-install check setup bench-dail bench-quality bench-loop bench-faults bench-studies bench-speed serve-vllm

demo: setup
	$(BIN)/everglot demo

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# Each `name>=version` of pyproject.toml becomes `name==version`.
test-oldest:
	mkdir -p .venv-oldest
	sed -n '/^dependencies/,/^dev/p' pyproject.toml | grep -oE '[a-z-]+(\[[a-z]+\])?>=[0-9.]+' \
		| sed -E 's/(\[.*\])?>=/==/' > .venv-oldest/bounds.txt
	$(MAKE) test VENV=.venv-oldest CONSTRAINTS=.venv-oldest/bounds.txt

test-install:
	PYTHON=$(PYTHON) .ci/install-check

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --package everglot
	$(BIN)/lint-imports

bench-dail: setup
	$(BIN)/python benchmarks/dail.py

bench-quality: setup
	$(BIN)/python benchmarks/draft_quality.py
	$(BIN)/python benchmarks/model_quality.py
	$(BIN)/python benchmarks/reference_mock.py
	$(BIN)/python benchmarks/judge_quality.py
	$(BIN)/python benchmarks/judge_rules.py
	$(BIN)/python benchmarks/misalignment.py
	$(BIN)/python benchmarks/catalogue.py

bench-loop: setup
	$(BIN)/python benchmarks/loop_simulation.py
	$(BIN)/python benchmarks/loop_mock.py
	$(BIN)/python benchmarks/loop_review.py
	$(BIN)/python benchmarks/loop_unattended.py
	$(BIN)/python benchmarks/loop_real.py

bench-faults: setup
	$(BIN)/python benchmarks/faults.py

bench-studies: setup
	$(BIN)/python benchmarks/studies.py
	$(BIN)/python benchmarks/noise_studies.py labeller detector

bench-speed: setup
	$(BIN)/python benchmarks/speed_embedded.py
	$(BIN)/python benchmarks/speed_served.py
	$(BIN)/python benchmarks/speed_scale.py

# Scoring needs memory beyond the cache, in step with the tokens of a batch. VLLM_FLAGS adds or overrides flags.
serve-vllm: .venv-vllm/ready
	VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 VLLM_HOST_IP=127.0.0.1 PATH="$(CURDIR)/.venv-vllm/bin:$$PATH" \
		vllm serve $(MODEL) --host 127.0.0.1 --port $(PORT) --max-model-len 8192 --enable-prefix-caching \
		--gpu-memory-utilization 0.85 --max-num-batched-tokens 4096 --generation-config vllm \
		--disable-uvicorn-access-log $(VLLM_FLAGS)

.venv-vllm/ready: requirements-vllm.txt
	$(PYTHON) -m venv .venv-vllm
	.venv-vllm/bin/python -m pip install --quiet --requirement requirements-vllm.txt
	@touch $@

# A strict editable install links each file, so it is repeated when a folder gains or loses one.
setup: $(VENV)/dependencies
	@find $(FOLDERS) -type f -not -path '*/__pycache__/*' | sort > $(VENV)/files.new
	@test -d build && cmp -s $(VENV)/files.new $(VENV)/files || \
		{ $(PIP) --no-deps --editable . --config-settings editable_mode=strict && cp $(VENV)/files.new $(VENV)/files; }

$(VENV)/dependencies: pyproject.toml $(CONSTRAINTS)
	@echo "Installing into $(VENV); the first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable '.[dev]' --config-settings editable_mode=strict
	@rm -f $(VENV)/files
	@touch $@
