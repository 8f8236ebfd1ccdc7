#!/usr/bin/env bash
# Installs Arboracle in three ways: with cargo from this folder, with cargo from its packaged crates, and with pip from
# the wheel that holds the binary. Each must then work from an empty folder.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
target=$(realpath "${CARGO_TARGET_DIR:-$source/target}")
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
unset "${!ARBORACLE_@}"

python3 -m venv "$scratch/python"
PATH=$scratch/python/bin:$PATH sh "$source/deploy/wheel.sh" "$scratch/wheels"
"$scratch/python/bin/pip" install --quiet --disable-pip-version-check "$scratch"/wheels/arboracle-*linux*.whl
cmp "$source/LICENSE-MIT" "$scratch"/python/lib/*/site-packages/arboracle-*.dist-info/licenses/LICENSE-MIT
cmp "$source/LICENSE-APACHE" "$scratch"/python/lib/*/site-packages/arboracle-*.dist-info/licenses/LICENSE-APACHE

# Uses the binary that is installed under $1, alone and with the wheel's client.
check() {
    local root=$scratch/$1
    mkdir "$root/empty"
    cd "$root/empty"
    env -i "$root/bin/arboracle" learn copy | grep 'outcome *equivalent'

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

check python

# The wheel has covered optimising. A copy of its build folder spares building the dependencies again, and keeps
# unoptimised builds out of the real one.
mkdir "$scratch/target"
cp -a "$target/release" "$scratch/target"
install_and_check() {
    cargo install --quiet --locked --root "$scratch/$1" --target-dir "$scratch/target" \
        --config profile.release.package.arboracle.opt-level=0 "${@:2}"
    check "$1"
}

install_and_check from-path --path "$source"

# No registry has the libraries, so each crate is unpacked, and the others are told where.
cd "$source"
cargo package --quiet --locked --allow-dirty --no-verify --workspace --exclude arboracle-teacher-benchmark \
    --target-dir "$scratch/packaged"
options=()
for crate in "$scratch"/packaged/package/*.crate; do
    name=$(basename "${crate%-*}")
    mkdir "$scratch/$name"
    tar -xzf "$crate" -C "$scratch/$name" --strip-components 1
    cmp LICENSE-MIT "$scratch/$name/LICENSE-MIT"
    cmp LICENSE-APACHE "$scratch/$name/LICENSE-APACHE"
    [ "$name" != arboracle ] || continue
    options+=(--config "patch.crates-io.$name.path='$scratch/$name'" --config "profile.release.package.$name.opt-level=0")
done
install_and_check from-crates --path "$scratch/arboracle" "${options[@]}"
echo "the wheel, the folder and the crates all install and work"
