name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist
          manylinux: "2_28"
      - name: Test the kernels
        run: cargo test --workspace --exclude visiplex-bindings --locked --target-dir "$RUNNER_TEMP/target"
      - name: Test the wheel
        env:
          # The browser tests insist on Chromium only where CI is set.
          CI: ""
          PYTHONUTF8: "1"
        run: |
          python -m pip install --upgrade pip
          python -m pip install --group dev "$(echo dist/*.whl)[dask,excel,igraph,images,networkx,sklearn,xarray]"
          visiplex demo
          python -m pytest -q
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: Lint, and build and install the sdist
        run: make lint test-packages
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist/*.tar.gz
