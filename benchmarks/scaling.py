"""Compares the time and memory of learning sparse targets and unusual shapes, each at two sizes."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from process import Measured, arguments, learn, measure

RANKS = "0,0,0,0,1,1,2,2,2,2"
TRANSITIONS_PER_STATE = 20
COUNTS = ("states", "transitions", "mq", "eq")


def sparse(arboracle: Path, states: int, transitions: int) -> str:
    """A random tree automaton."""
    spec = f"dimension=2 states={states} transitions={transitions} ranks={RANKS}"
    return measure(arboracle, "generate", *(f"--{part}" for part in spec.split())).output


def automaton(accepting: str, *rules: Iterable[str]) -> str:
    return f"accepting: {accepting}\n" + "".join(f"{rule}\n" for group in rules for rule in group)


def chain(states: int) -> str:
    """Accepts one long word."""
    return automaton(f"q{states - 1}", ["ε -> q0"], (f"q{i},a -> q{i + 1}" for i in range(states - 1)))


def many_letters(letters: int) -> str:
    """Three states."""
    from_start = (f"q0,l{i} -> q{1 + i % 2}" for i in range(letters))
    return automaton("q1", ["ε -> q0"], from_start, (f"q2,l{i} -> q{i % 3}" for i in range(letters)))


def high_rank(rules: int, rank: int) -> str:
    """Rules of one symbol, each with one child unlike the rest."""
    children = (",".join("B" if child == odd else "A" for child in range(rank)) for odd in range(rules))
    return automaton("F", ["a -> A", "b -> B"], (f"f({states}) -> F" for states in children))


def learn_text(arboracle: Path, name: str, text: str) -> Measured:
    """Learns one target and prints its row."""
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "target.fta")
        target.write_text(text, encoding="utf-8")
        run, report = learn(arboracle, target)
    counts = "".join(f"{report[count]:12}" for count in COUNTS)
    print(f"{name:16}{counts}{run.seconds:12.2f}{run.cpu_seconds:12.2f}{run.mebibytes:12.0f}", flush=True)
    return run


def main() -> None:
    """Prints a row for each target, and under each large one its ratios to the small one."""
    parser = arguments(__doc__)
    parser.add_argument(
        "--transitions", type=int, default=2000, help="of the small sparse target (default: 2000)"
    )
    parser.add_argument(
        "--only", choices=["sparse", "chain", "letters", "rank"], help="time one kind of target"
    )
    parser.add_argument(
        "--small", action="store_true", help="leave out the large targets, which take minutes"
    )
    options = parser.parse_args()
    arboracle, transitions = options.arboracle, options.transitions
    states = transitions // TRANSITIONS_PER_STATE
    targets = {
        "sparse": [
            sparse(arboracle, states, transitions),
            sparse(arboracle, states, 10 * transitions),
            sparse(arboracle, 10 * states, 10 * transitions),
        ],
        "chain": [chain(5000), chain(50_000)],
        "letters": [many_letters(5000), many_letters(50_000)],
        "rank": [high_rank(100, 100), high_rank(300, 1000)],
    }

    print(" " * 16 + "".join(f"{name:>12}" for name in (*COUNTS, "seconds", "CPU seconds", "MiB")))
    for name in [options.only] if options.only else targets:
        small = learn_text(arboracle, name, targets[name][0])
        for text in [] if options.small else targets[name][1:]:
            large = learn_text(arboracle, f"{name}, large", text)
            time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
            print(f"{'':16}{time:.1f} times the time, {memory:.1f} times the memory")


if __name__ == "__main__":
    main()
