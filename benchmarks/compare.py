"""Compares the default learner's queries with those of AALpy's L*, KV and L#, all counted by one teacher.

compare.sh builds and installs what this needs, and then runs it.
"""

import json
import os
import shlex
import subprocess
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from aalpy_learner import LEARNERS, TESTERS
from process import arguments

Row = dict[str, Any]

OURS = "genmulti"
FAMILIES = ["states=20 letters=2", "states=50 letters=2", "states=20 letters=5"]
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("ARBORACLE_")},
    # AALpy iterates over sets of strings, whose order would change with each process.
    "PYTHONHASHSEED": "0",
}
LEGEND = """\
Each figure is a ratio: the count of Arboracle's default learner over that of AALpy, so less is better.
AALpy's count is that of its cheapest configuration on the same target and seed. The ratio is a geometric
mean over the runs that both solved, with the least and the greatest in brackets."""


@dataclass(frozen=True)
class Line:
    """A line of the result: which runs it takes, and which of their counts."""

    title: str
    terms: Row
    count: str = "cost"


LINES = [
    Line("Random counterexamples, EQ price 1: cost", {"sources": "", "policy": "random", "eq_cost": 1}),
    Line("Random counterexamples, EQ price 100: cost", {"sources": "", "policy": "random", "eq_cost": 100}),
    Line("No EQs: MQs until the hypothesis is right", {"sources": "mq,tests"}, "settled_at"),
    Line("Smallest counterexamples, EQ price 1: cost", {"sources": "", "policy": "smallest", "eq_cost": 1}),
    Line(
        "Smallest counterexamples, EQ price 100: cost", {"sources": "", "policy": "smallest", "eq_cost": 100}
    ),
]


def arboracle(options: Namespace, *words: str) -> Any:
    """The JSON that a command prints. Status 1 only says that some run is unsolved."""
    command = [options.arboracle, *words, "--json"]
    ended = subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, check=False)
    if ended.returncode not in (0, 1):
        sys.exit(ended.returncode)
    return json.loads(ended.stdout)


def aalpy(name: str, *words: str) -> str:
    """The option that enters a configuration of AALpy."""
    script = str(Path(__file__).with_name("aalpy_learner.py"))
    return f"--learner=aalpy-{name}={shlex.join([sys.executable, script, *words])}"


def bench(options: Namespace) -> Iterator[Row]:
    """The runs with exact EQs, and then those with tests."""
    common = ["bench", *options.targets, *(f"--family={family}" for family in options.family)]
    common += [f"--seeds={options.seeds}", f"--timeout={options.timeout}"]
    exact = ["--policy=random,smallest", "--eq-cost=1,100", *(aalpy(name, name) for name in LEARNERS)]
    tests = f"--tests={options.tests}"
    tested = ["--use=mq,tests", tests]
    for name, tester in product(LEARNERS, TESTERS):
        tested.append(aalpy(f"{name}-{tester}", name, f"--tester={tester}", tests))
    for folder, words in {"exact": exact, "tested": tested}.items():
        yield from arboracle(options, *common, *words, f"--out={options.out / folder}")["runs"]


def compare(rows: list[Row], line: Line) -> str:
    """One cell of the result."""
    tasks: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    for row in rows:
        if line.terms.items() <= row.items():
            counts = tasks[row["target"], row["seed"]]
            if row["outcome"] == "equivalent":
                counts[row["algorithm"]] = max(1, row[line.count])
    ours = {task: counts.pop(OURS) for task, counts in tasks.items() if OURS in counts}
    theirs = {task: min(counts.values()) for task, counts in tasks.items() if counts}
    ratios = [ours[task] / theirs[task] for task in ours if task in theirs]
    cell = f"{geometric_mean(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})" if ratios else "no ratio"
    if len(ratios) < len(tasks):
        cell += f"; of {len(tasks)} runs, Arboracle solved {len(ours)} and AALpy {len(theirs)}"
    return cell


def table(rows: list[Row], families: list[str]) -> str:
    """The ratios in Markdown, with a column for each kind of target."""
    sets: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["target"] in families):
        sets["Generated DFAs" if row["target"] in families else "Fixed DFAs"].append(row)
    header = [f"{name} ({len({row['target_id'] for row in own})})" for name, own in sets.items()]
    cells = [["Terms and count", *header], ["---"] * (1 + len(sets))]
    cells += [[line.title, *(compare(own, line) for own in sets.values())] for line in LINES]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def main() -> None:
    """Prints the ratios, and leaves them in a folder with every run, table and plot."""
    parser = arguments(__doc__)
    parser.add_argument("targets", nargs="*", help="names, files or folders of DFAs (default: the bundled)")
    parser.add_argument("--family", action="append", default=[], help=f"generated DFAs (default: {FAMILIES})")
    parser.add_argument("--seeds", type=int, default=3, help="the seeds of each target (default: 3)")
    parser.add_argument("--tests", default="1000", help="new tests in a row to pass (default: 1000)")
    parser.add_argument("--timeout", default="120", help="the seconds for one run (default: 120)")
    parser.add_argument(
        "--out", type=Path, default=Path("comparison"), help="the folder (default: comparison)"
    )
    options = parser.parse_args()
    if not options.targets and not options.family:
        options.targets = [row["name"] for row in arboracle(options, "targets") if row["dimension"] == 1]
        options.family = FAMILIES
    # `bench` names a family by its words, without dashes.
    options.family = [" ".join(word.lstrip("-") for word in family.split()) for family in options.family]

    rows = list(bench(options))
    result = f"{LEGEND}\n\n{table(rows, options.family)}\n"
    (options.out / "ratios.md").write_text(result, encoding="utf-8")
    print(result, end="")
    if broken := [row for row in rows if row["outcome"] in ("crashed", "failed", "gave_up")]:
        sys.exit("{algorithm} on {target}: {note}".format(**broken[0]) + f"\n{len(broken)} runs broke down")


if __name__ == "__main__":
    main()
