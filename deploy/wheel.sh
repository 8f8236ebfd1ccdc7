#!/bin/sh
# Builds a wheel with the Python client and the `arboracle` command for this kind of machine, in the folder $1 or dist.
set -eu
out=$(mkdir -p "${1:-dist}" && cd "${1:-dist}" && pwd)
cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-target}

if [ "$(uname)" = Linux ]; then
    # The image's static binary runs on every distribution, which client/python/hatch_build.py tells pip.
    folder=$target/image
    sh deploy/assemble.sh "$folder"
else
    folder=$target/release
    cargo build --release --locked
fi
ARBORACLE_WHEEL_BINARY=$(cd "$folder" && pwd)/arboracle \
    python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$out" ./client/python
ls "$out"/arboracle-*.whl
