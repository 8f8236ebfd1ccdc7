"""Measures the client's own work for each call of a program, and what `--jobs 2` saves with a slow one."""

import json
import sys
import tempfile
from pathlib import Path

from process import Measured, arguments, measure

TEMPLATES = Path(__file__).parent.parent / "examples" / "shell.toml"
CALLS = 30_000
REPEATS = 3
# It accepts the texts without `! !`, after waiting for as many seconds as its first argument says.
JUDGE = """
import sys, time
delay = float(sys.argv[1])
for line in sys.stdin.buffer:
    if delay:
        time.sleep(delay)
    print(int(b"! !" not in line), flush=True)
"""
BARE_LOOP = """
import subprocess, sys
command = [sys.executable, "-c", sys.argv[1], "0"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as judge:
    for _ in range(int(sys.argv[2])):
        judge.stdin.write(b'"true"\\n')
        judge.stdout.read(2)
"""


def learn(arboracle: Path, calls: int, delay: float, *options: str) -> tuple[Measured, int]:
    """Learns the judge and tests it until the budget is spent. Gives the measurement and the calls made."""
    limits = ["--budget", str(calls), "--tests", str(calls)]
    program = ["--lines", "--", sys.executable, "-c", JUDGE, str(delay)]
    measured = measure(arboracle, "learn", "--json", "--templates", TEMPLATES, *limits, *options, *program)
    return measured, json.loads(measured.output)["mq"]


def main() -> None:
    arboracle = arguments(__doc__).parse_args().arboracle
    # Each figure includes the judge, since a process's CPU time includes that of its ended children.
    bare = min(
        measure(sys.executable, "-c", BARE_LOOP, JUDGE, str(CALLS)).cpu_seconds for _ in range(REPEATS)
    )
    print(f"A bare loop that asks one text again and again: {1e6 * bare / CALLS:.1f} CPU µs a call")
    print("calls    cache  CPU µs a call  over the bare loop  MiB")
    for budget, has_cache in [(CALLS, False), (CALLS, True), (10 * CALLS, False)]:
        runs = []
        for _ in range(REPEATS):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(learn(arboracle, budget, 0, *(["--cache", f"{folder}/cache"] * has_cache)))
        best, calls = min(runs, key=lambda run: run[0].cpu_seconds)
        each = best.cpu_seconds / calls
        print(f"{calls:<9}{has_cache!s:7}{1e6 * each:<15.1f}{each * CALLS / bare:<20.1f}{best.mebibytes:.0f}")

    one, two = (learn(arboracle, 2_000, 0.005, "--jobs", jobs)[0].seconds for jobs in "12")
    print(f"5 ms an answer: {one:.1f} s with one job, {two:.1f} s with two, a ratio of {two / one:.2f}")


if __name__ == "__main__":
    main()
