#!/usr/bin/env bash
# Installs the binary from this folder and from its last commit, and the Python wheel into a new environment.
# Each must then work from an empty folder.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
target=${CARGO_TARGET_DIR:-$source/target}
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
unset "${!ARBORACLE_@}"

python3 -m venv "$scratch/python"
pip() { "$scratch/python/bin/pip" --quiet --disable-pip-version-check "$@"; }
pip wheel --no-deps --wheel-dir "$scratch" "$source/client/python"
pip install "$scratch"/arboracle-*.whl

check() {
    local root=$scratch/$1
    shift
    # The dependencies' builds are reused. Ours must go, or Cargo would take them for those of the other source.
    cargo clean --quiet --release --workspace --manifest-path "$source/Cargo.toml" --target-dir "$target"
    cargo install --quiet --locked --root "$root" --target-dir "$target" "$@"
    mkdir "$root/empty"
    cd "$root/empty"
    "$root/bin/arboracle" learn copy | grep 'outcome *equivalent'

    mkfifo ../ready
    "$root/bin/arboracle" serve --listen 127.0.0.1:0 > ../ready &
    server=$!
    read -r _ _ url < ../ready
    "$scratch/python/bin/python" - "$url" <<'PYTHON'
import sys
from importlib.resources import files
from urllib.request import ProxyHandler, build_opener

from arboracle import Teacher

url = sys.argv[1]
assert files("arboracle").joinpath("py.typed").is_file()
assert Teacher(url).start_words("tomita-1").member(["11", "10"]) == [True, False]
for path, text in {"/": "Leaderboard", "/target?name=copy": "<svg", "/style.css": ".board"}.items():
    assert text in build_opener(ProxyHandler({})).open(url + path).read().decode(), path
PYTHON
    kill "$server"
    wait "$server"
    server=
}

check from-git --git "file://$source" --rev "$(git -C "$source" rev-parse HEAD)" arboracle
check from-path --path "$source"
echo "both binaries and the wheel work"
