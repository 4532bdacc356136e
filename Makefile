PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
LLAMA_CPP := $(shell grep -o 'llama-cpp-python[^"]*' requirements.txt)
# Outlives the checkout: the compiled wheel, the test GGUF and llama.cpp's server.
TEST_CACHE = $$($(BIN)/python -c 'from tests.real_models.smollm import CACHE; print(CACHE)')

.PHONY: run test test-models test-wheel lint llama-server geckodriver

run: .venv/installed
	$(BIN)/atc app

test: .venv/dev-installed
	$(BIN)/pytest -n logical --maxprocesses 4 --dist worksteal

test-models: .venv/models-installed
	$(BIN)/pytest -m real_models tests/real_models

# In a clean environment outside the checkout.
test-wheel: .venv/dev-installed
	scratch="$$(mktemp -d)" && trap 'rm -rf "$$scratch"' EXIT \
	&& $(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$scratch" . \
	&& $(PYTHON) -m venv "$$scratch/venv" \
	&& "$$scratch/venv/bin/pip" install --quiet --no-compile "$$scratch"/*.whl \
	&& $(BIN)/python -m tests.helpers.installed "$$scratch/venv/bin"

lint: .venv/dev-installed node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -e .
	$(BIN)/python -m compileall -q atc_core
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install -e ".[dev]"
	touch $@

# The wheel is not tuned to this processor, since a CI cache may move to another.
.venv/models-installed: .venv/dev-installed
	wheels="$(TEST_CACHE)/wheels" && mkdir -p "$$wheels" \
	&& CMAKE_ARGS="-DGGML_NATIVE=OFF $$CMAKE_ARGS" \
		$(BIN)/pip wheel --no-deps --prefer-binary --find-links "$$wheels" --wheel-dir "$$wheels" "$(LLAMA_CPP)" \
	&& $(BIN)/pip install --prefer-binary --find-links "$$wheels" "$(LLAMA_CPP)" gguf
	touch $@

# Without it, `make test-models` skips the tests of a real server, and fails in CI.
llama-server: .venv/dev-installed
	prefix="$(TEST_CACHE)/llama.cpp"; command -v llama-server || test -x "$$prefix/bin/llama-server" \
	|| micromamba create --yes --quiet --prefix "$$prefix" --channel conda-forge "llama.cpp=*=cpu*"

# Without it, `make test` skips the test in Firefox, and fails in CI.
geckodriver: .venv/dev-installed
	prefix="$(TEST_CACHE)/geckodriver"; command -v geckodriver || test -x "$$prefix/bin/geckodriver" \
	|| micromamba create --yes --quiet --prefix "$$prefix" --channel conda-forge geckodriver
