#!/usr/bin/env bash
# Installs the binary from this folder and from its last commit, and the Python wheel into a new environment.
# Each must then work from an empty folder.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
target=$(realpath "${CARGO_TARGET_DIR:-$source/target}")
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
    cargo install --quiet --locked --root "$root" "$@"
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

check from-path --path "$source" --target-dir "$target"

# Cargo would mistake the builds of this folder's crates for those of the commit. So the commit is built in a copy of
# the build folder that keeps only the dependencies, and without optimising, which the first check has covered.
mkdir "$scratch/target"
cp -a "$target/release" "$scratch/target"
cargo clean --quiet --release --workspace --manifest-path "$source/Cargo.toml" --target-dir "$scratch/target"
unoptimised=(--config=profile.release.package.arboracle{,-automata,-client,-proto,-server}.opt-level=0)
check from-git --git "file://$source" --rev "$(git -C "$source" rev-parse HEAD)" arboracle \
    --target-dir "$scratch/target" "${unoptimised[@]}"
echo "both binaries and the wheel work"
