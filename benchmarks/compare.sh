#!/bin/sh
# Compares the default learner with AALpy's. It needs only Rust and Python. Arguments go to compare.py: try --help.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}

cargo build --release --locked --manifest-path "$root/Cargo.toml"
python3 -m venv "$target/compare"
"$target/compare/bin/pip" install --quiet --disable-pip-version-check --editable "$root/client/python" aalpy==2.0.0
exec "$target/compare/bin/python" "$root/benchmarks/compare.py" --arboracle "$target/release/arboracle" "$@"
