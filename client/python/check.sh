#!/usr/bin/env bash
# Checks the Python package and the web pages against target/debug/arboracle, or the binary in ARBORACLE_BIN.
# With --generate, it only regenerates the protocol's Python code. The page tests need `chromium` on the path.
set -euo pipefail
cd "$(dirname "$0")"

venv=${ARBORACLE_VENV:-../../target/python}
[ -x "$venv/bin/python" ] || python3 -m venv "$venv"
PATH=$(realpath "$venv")/bin:$PATH
pip install --quiet --disable-pip-version-check --editable '.[dev]'

generate() { python -m grpc_tools.protoc -I ../../proto --python_out="$1" --pyi_out="$1" arboracle/v1/teacher.proto; }
if [ "${1:-}" = --generate ]; then
    generate src
    exit
fi

fresh=$(mktemp -d)
trap 'rm -r "$fresh"' EXIT
generate "$fresh"
diff --brief --exclude '__*' "$fresh/arboracle/v1" src/arboracle/v1 ||
    { echo "The protocol has changed: run $0 --generate" >&2; exit 1; }

ruff format --check
ruff check
mypy
pytest --quiet "$@"
