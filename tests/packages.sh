#!/bin/sh
# Installs what is in dist/ into clean environments outside the checkout, and uses it there.
set -eu
root=$(pwd)
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
cd "$away"

uv venv --quiet --python "$root/.venv/bin/python" oldest
uv pip install --quiet --python oldest --compile-bytecode --resolution lowest-direct \
    --requirements "$root/pyproject.toml" --all-extras
uv pip freeze --quiet --python oldest >oldest.txt
uv pip install --quiet --python oldest --no-deps "$root"/dist/*.whl
oldest/bin/visiplex demo >demo.txt
test -s visiplex-demo/snapshots.html
test -f oldest/lib/*/site-packages/visiplex/py.typed
# The manual's examples use every feature and every extra.
uv pip install --quiet --python oldest --constraints oldest.txt pytest hypothesis pandas ts2vg
oldest/bin/pytest -q -p no:cacheprovider "$root/tests/test_docs.py" "$root/tests/test_expressions.py"

rm -r visiplex-demo
uv venv --quiet --python "$root/.venv/bin/python" newest
CARGO_TARGET_DIR="$root/target/sdist" uv pip install --quiet --python newest "$root"/dist/*.tar.gz
newest/bin/visiplex demo >demo.txt
test -s visiplex-demo/extremes.html

# With no extra there is no pandas or pyarrow, and an empty PYTHONTZPATH hides the system's zones.
uv pip install --quiet --python newest --no-deps --reinstall "$root"/dist/*.whl
PYTHONTZPATH="" newest/bin/python "$root/tests/bare.py"
echo "The wheel and the sdist both run the demo."
