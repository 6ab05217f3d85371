# Needs Python 3.11 or newer, Rust and make. Everything else is installed into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/uv pip install --quiet
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -name '*.rs' -o -name Cargo.toml)
export PYO3_PYTHON := $(BIN)/python
export PATH := $(BIN):$(PATH)

.PHONY: demo check test lint test-rust test-python test-packages bench fuzz test-emulated
.NOTPARALLEL:

demo: .venv/built
	$(BIN)/visiplex demo

# For daily work: about a minute.
check: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	cargo fmt --all --check
	$(BIN)/pytest -q -x -n auto -m "not slow"

test: lint test-rust test-packages test-python

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/python -m mypy.stubtest visiplex._core --mypy-config-file pyproject.toml
	cargo fmt --all --check
	rustfmt --check --edition 2024 fuzz/fuzz_targets/*.rs
	cargo clippy --workspace --all-targets --locked -- -D warnings

test-rust:
	cargo test --workspace --exclude visiplex-bindings --locked

test-python: .venv/dev
	$(BIN)/pytest -q

# The wheel gets the oldest dependencies that it allows, and the sdist the newest.
test-packages: .venv/dev
	rm -rf dist
	$(BIN)/maturin build --release --locked --out dist
	$(BIN)/maturin sdist --out dist
	sh tests/packages.sh

bench: .venv/built
	$(INSTALL) --python $(BIN)/python --group bench
	$(INSTALL) --python $(BIN)/python --no-deps --group bench-data
	$(BIN)/python -m benchmarks $(ARGS)

# Needs cargo-fuzz. The kernels have no unsafe code, so stable Rust with no sanitizer will do.
fuzz:
	cargo fuzz run --sanitizer none kernels -- -max_total_time=$(or $(SECONDS),300) -max_len=400

# Needs qemu-user, gcc-aarch64-linux-gnu, and Rust's standard library for aarch64.
test-emulated: .venv/dev
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
	cargo test -p visiplex-visibility -p visiplex-multiplex --target aarch64-unknown-linux-gnu --tests

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/built: $(SOURCES) | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --compile-bytecode --reinstall-package visiplex --editable .
	touch $@

.venv/dev: .venv/built
	$(INSTALL) --python $(BIN)/python --compile-bytecode --group dev --requirements pyproject.toml --all-extras
	touch $@
