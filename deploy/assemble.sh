#!/bin/sh
# Builds the static binary and lays out the image's files in the folder $1. Run it from the repository's root.
set -eu

cargo rustc --release --locked --bin arboracle -- -C target-feature=+crt-static
mkdir -p "$1/data"
strip -o "$1/arboracle" "${CARGO_TARGET_DIR:-target}/release/arboracle"
