"""What AALpy's KV pays through the adapter, against the distinct words that it asks in process.

Usage: PYTHONPATH=tests python benchmarks/aalpy_counts.py FILE.dot. ARBORACLE_BIN names the binary.
"""

import sys
import tempfile
import time
from pathlib import Path

from aalpy.learning_algs.deterministic.KV import run_KV
from aalpy.utils.FileHandler import load_automaton_from_file
from reference import LocalOracle, LocalSUL
from server import Server

from arboracle import Teacher
from arboracle.aalpy import RunOracle, RunSUL

with tempfile.TemporaryDirectory() as data, Server(Path(data)) as server, Teacher(server.url) as teacher:
    server.run("target", "add", sys.argv[1], "--name", "measured")
    run, start = teacher.start_words("measured"), time.perf_counter()
    letters = list(run.letters)
    run_KV(letters, RunSUL(run), RunOracle(run), "dfa", print_level=0)
    counts, seconds = run.counts, time.perf_counter() - start
    print(f"ledger:     {counts.mq} MQs, {counts.eq} EQs, {counts.requests} requests, {seconds:.1f} s")

# AALpy's own cache would hide the words that are prefixes of earlier ones, though the learner reads them.
local, start = LocalSUL(load_automaton_from_file(sys.argv[1], "dfa")), time.perf_counter()
oracle = LocalOracle(letters, local)
run_KV(letters, local, oracle, "dfa", cache_and_non_det_check=False, print_level=0)
asked, eqs = len(local.words), len(oracle.counterexamples) + 1
print(f"in process: {asked} distinct words, {eqs} EQs, {time.perf_counter() - start:.1f} s")
print(f"difference: {run.counts.mq / asked - 1:+.2%}")
