#!/usr/bin/env bash
# Writes ledger.sqlite with the binary $1 of version 0.1.0, and what that version reports of it.
# It needs the Python package of the same version. The tokens and the secret in these files guard nothing.
set -euo pipefail
arboracle=$(realpath "$1")
cd "$(dirname "$0")"
data=$(mktemp -d)
export ARBORACLE_ADMIN_TOKEN=the-admin-token

coproc server { exec "$arboracle" serve --data "$data" --listen 127.0.0.1:0; }
trap 'kill "$server_PID"; rm -r "$data"' EXIT
read -r _ _ ARBORACLE_SERVER <&"${server[0]}"
export ARBORACLE_SERVER

printf 'accepting: Q\nε -> P; P,a -> Q; Q,a -> Q; P,b -> R; Q,b -> R; R,a -> Q' |
    "$arboracle" target add - --name final --ranked --budget 500 --eq-cost 10 --closes 2099-01-01T00:00Z
"$arboracle" target family exam --instances 2 --states 6 --letters 2
printf 'team\nred\nblue\ngreen\n' | "$arboracle" team import - --json >tokens.json
"$arboracle" team add Red >/dev/null

python - <<'END'
import json, os, subprocess
from arboracle import Teacher
from arboracle.v1 import teacher_pb2 as wire

tokens = {row["team"]: row["token"] for row in json.load(open("tokens.json"))}
blue = Teacher(token=tokens["blue"])
for target in ["tomita-3", "final", "exam-1"]:
    run = blue.start_words(target, key="key", ranked=True)
    letter = run.target.symbols[1].name
    run.member([(), (letter,), (letter, letter)])
run = blue.start_trees("copy", key="key")
page = wire.SampleRequest(run=run.id, kind=wire.SAMPLE_KIND_CHARACTERISTIC, limit=2)
run._call("Sample", page, wire.SampleResponse)
END
for team in 0 2; do
    token=$(python -c "import json; print(json.load(open('tokens.json'))[$team]['token'])")
    for target in final exam-1; do
        "$arboracle" learn "$target" --ranked --token "$token" --algorithm genmulti-table >/dev/null
    done
done
runs() { "$arboracle" run export | tail -n +2; }
"$arboracle" run void "$(runs | grep ,green,final, | cut -d, -f1)" --reason copied
"$arboracle" team revoke green

"$arboracle" board --json >board.json
"$arboracle" targets --token "$ARBORACLE_ADMIN_TOKEN" --json >targets.json
"$arboracle" run export --json >runs.json
for run in $(runs | cut -d, -f1); do "$arboracle" run show "$run" --json; done | tr -d '\n' | tr -s ' ' >transcripts.json
rm -f ledger.sqlite
"$arboracle" backup ledger.sqlite --data "$data"
