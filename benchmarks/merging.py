"""Times `arboracle learn --sample` against AALpy's RPNI and EDSM, and measures how its memory grows.

The folder holds Abbadingo problems: NAME.train, NAME.test and the target NAME.dot. Each time is that of a
whole process, and ours is the median of several. AALpy is stopped at a cap, which makes that ratio a lower
bound.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from process import Measured, arguments, measure

REPEATS = 5
PEERS = {"report": "RPNI", "evidence": "EDSM"}

LEARN = """
import sys
from aalpy.learning_algs import run_EDSM, run_RPNI

rows = [line.split() for line in open(sys.argv[2])][1:]
examples = [(tuple(row[2:]), row[0] == "1") for row in rows if row]
print({"RPNI": run_RPNI, "EDSM": run_EDSM}[sys.argv[1]](examples, "dfa", print_info=False).size)
"""


def ask(arboracle: Path, *command: str | Path) -> Any:
    """The JSON of a command for which a negative result is no failure."""
    done = subprocess.run([arboracle, *command, "--json"], stdout=subprocess.PIPE, check=False)
    if done.returncode > 1:
        sys.exit(f"{command} failed")
    return json.loads(done.stdout)


def merge(arboracle: Path, sample: Path, order: str, out: Path) -> Measured:
    """Learns a sample."""
    return measure(arboracle, "learn", "--sample", sample, "--merge", order, "--out", out, "--json")


def race(arboracle: Path, train: Path, order: str, cap: float, out: Path) -> str:
    """One row: what we learn and how fast, and the same of AALpy."""
    ours = sorted((merge(arboracle, train, order, out) for _ in range(REPEATS)), key=lambda run: run.seconds)
    median = ours[REPEATS // 2]
    accuracy = ask(arboracle, "accepts", out, "--sample", train.with_suffix(".test"))["accuracy"]
    exact = "yes" if ask(arboracle, "equiv", out, train.with_suffix(".dot"))["equivalent"] else "no"
    theirs = measure(sys.executable, "-c", LEARN, PEERS[order], train, cap=cap)
    bound, states = (">", "") if theirs.capped else ("", theirs.output.strip())
    return (
        f"{train.stem:18}{order:10}{json.loads(median.output)['states']:7}{accuracy:10.2%}{exact:>7}"
        f"{median.seconds:9.3f}{states:>14}{f'{bound}{theirs.seconds:.1f}':>9}"
        f"{f'{bound}{theirs.seconds / median.seconds:.0f}':>7}"
    )


def write_sample(arboracle: Path, target: Path, rows: int, path: Path) -> None:
    """Seeded binary words that the target labels. They grow with their number, to stay sparse."""
    rng, length = random.Random(1), rows.bit_length() + 5

    def write(labels: list[int]) -> None:
        rng.seed(1)
        with path.open("w") as file:
            print(rows, 2, file=file)
            for label in labels:
                letters = f"{rng.randrange(1, 2**length):b}"[1:]
                print(label, len(letters), *letters, file=file)

    write([-1] * rows)
    write([int(accepted) for accepted in ask(arboracle, "accepts", target, "--sample", path)["predictions"]])


def main() -> None:
    """Prints the races, then time and memory for growing samples."""
    parser = arguments(__doc__)
    parser.add_argument("samples", type=Path, help="a folder of Abbadingo problems over the letters 0 and 1")
    parser.add_argument("--cap", type=float, default=45, help="seconds for one run of AALpy (default: 45)")
    options = parser.parse_args()
    problems = sorted(options.samples.glob("*.train"), key=lambda train: train.stat().st_size)
    if not problems:
        sys.exit(f"{options.samples} holds no .train file")

    with tempfile.TemporaryDirectory() as folder:
        out, sample = Path(folder) / "learned.fta", Path(folder) / "sample"
        print(f"{'sample':18}{'order':10} states  accuracy  exact  seconds  AALpy states  seconds  ratio")
        for train in problems:
            for order in PEERS:
                print(race(options.arboracle, train, order, options.cap, out), flush=True)

        print(f"\n{'rows':>8}{'file MiB':>10}  {'order':10}{'seconds':>8}{'peak MiB':>10}")
        for rows in (30_000, 300_000):
            write_sample(options.arboracle, problems[-1].with_suffix(".dot"), rows, sample)
            for order in PEERS:
                run, size = merge(options.arboracle, sample, order, out), sample.stat().st_size / 2**20
                print(f"{rows:8}{size:10.1f}  {order:10}{run.seconds:8.2f}{run.mebibytes:10.0f}", flush=True)


if __name__ == "__main__":
    main()
