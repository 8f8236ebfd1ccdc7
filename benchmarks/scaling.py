"""Compares the time and memory of learning sparse targets, one with ten times the transitions of another."""

import tempfile
from pathlib import Path

from process import Measured, arguments, learn, measure

RANKS = "0,0,0,0,1,1,2,2,2,2"
TRANSITIONS_PER_STATE = 20


def learn_generated(arboracle: Path, states: int, transitions: int) -> Measured:
    """Generates one target, learns it and prints its row."""
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "target.fta")
        spec = f"dimension=2 states={states} transitions={transitions} ranks={RANKS}"
        measure(arboracle, "generate", *(f"--{part}" for part in spec.split()), "--out", target)
        run, report = learn(arboracle, target)
    counts = "".join(f"{report[name]:12}" for name in ("states", "transitions", "mq", "eq"))
    print(f"{counts}{run.seconds:12.2f}{run.cpu_seconds:12.2f}{run.mebibytes:12.0f}", flush=True)
    return run


def main() -> None:
    """Prints a row for each target, then the ratios."""
    parser = arguments(__doc__)
    parser.add_argument("--transitions", type=int, default=2000, help="of the smaller target (default: 2000)")
    options = parser.parse_args()
    transitions = options.transitions
    states = transitions // TRANSITIONS_PER_STATE

    print(
        "".join(
            f"{name:>12}" for name in ("states", "transitions", "mq", "eq", "seconds", "CPU seconds", "MiB")
        )
    )
    small = learn_generated(options.arboracle, states, transitions)
    large = {
        "the same states": learn_generated(options.arboracle, states, 10 * transitions),
        "ten times the states": learn_generated(options.arboracle, 10 * states, 10 * transitions),
    }
    for name, run in large.items():
        time, memory = run.seconds / small.seconds, run.mebibytes / small.mebibytes
        print(f"ten times the transitions, {name}: {time:.1f} times the time, {memory:.1f} times the memory")


if __name__ == "__main__":
    main()
