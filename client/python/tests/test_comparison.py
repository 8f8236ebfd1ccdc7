"""benchmarks/compare.py, on one small target."""

import subprocess
import sys
from pathlib import Path

from server import BINARY, REPOSITORY
from test_guides import rows


def test_every_configuration_of_aalpy_learns_and_the_ratios_are_to_the_best(tmp_path: Path) -> None:
    command = [sys.executable, str(REPOSITORY / "benchmarks/compare.py"), f"--arboracle={BINARY}"]
    output = subprocess.check_output(
        [*command, "tomita-4", "--seeds=1", "--tests=200"], cwd=tmp_path, text=True
    )
    exact, tested = (rows(tmp_path / "comparison" / folder / "runs.csv") for folder in ["exact", "tested"])
    assert [row["outcome"] for row in exact + tested] == ["equivalent"] * (4 * 4 + 7)
    assert all(row["eq"] == "0" and int(row["mq"]) >= int(row["settled_at"]) + 200 for row in tested)

    dear = [row for row in exact if (row["policy"], row["eq_cost"]) == ("random", "100")]
    for title, runs, count in [
        ("Random counterexamples, EQ price 100", dear, "cost"),
        ("No EQs", tested, "settled_at"),
    ]:
        counts = {row["algorithm"]: int(row[count]) for row in runs}
        ratio = counts.pop("genmulti") / min(counts.values())
        [line] = [line for line in output.splitlines() if title in line]
        assert f"| {ratio:.2f} (" in line
