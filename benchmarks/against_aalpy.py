"""Times `arboracle learn`, over loopback gRPC, against AALpy's KV and L* with an exact teacher in process.

Each time is that of a whole process. AALpy is stopped at a cap, which makes that ratio a lower bound.
"""

import statistics
import sys
from pathlib import Path

from process import Measured, arguments, learn, measure

# Below this, starting Python is much of what is measured.
LEAST_SECONDS = 1.0
# AALpy gets at least this many times our own time, or its lower bound would say little.
LEAST_CAP_RATIO = 3

LEARN = """
import sys
from aalpy import AutomatonSUL, PerfectKnowledgeEqOracle, load_automaton_from_file, run_KV, run_Lstar

target = load_automaton_from_file(sys.argv[2], "dfa")
target.make_input_complete("sink_state")
alphabet, system = target.get_input_alphabet(), AutomatonSUL(target)
run = {"KV": run_KV, "L*": run_Lstar}[sys.argv[1]]
print(run(alphabet, system, PerfectKnowledgeEqOracle(alphabet, system, target), "dfa", print_level=0).size)
"""


def faster_of_aalpy(target: Path, states: int, cap: float) -> tuple[str, Measured]:
    """The faster algorithm. The second gets no more time than the first took."""
    runs: dict[str, Measured] = {}
    for algorithm in ("KV", "L*"):
        run = runs[algorithm] = measure(sys.executable, "-c", LEARN, algorithm, target, cap=cap)
        # AALpy counts the dead state, if there is one.
        if not run.capped and int(run.output.split()[-1]) - states not in (0, 1):
            sys.exit(f"AALpy's {algorithm} learned another automaton from {target}")
        cap = min(cap, run.seconds)
    return min(runs.items(), key=lambda entry: (entry[1].capped, entry[1].seconds))


def main() -> None:
    """Prints a row for each target, then the geometric mean."""
    parser = arguments(__doc__)
    parser.add_argument("targets", type=Path, nargs="+", help="DFAs in DOT")
    parser.add_argument(
        "--cap", type=float, default=10, help="seconds that a run of AALpy always gets (default: 10)"
    )
    parser.add_argument("--eq-cost", default="1", help="the price of an EQ (default: 1)")
    parser.add_argument("--policy", default="smallest", help="our counterexamples (default: smallest)")
    options = parser.parse_args()
    terms = ("--eq-cost", options.eq_cost, "--policy", options.policy)

    ratios, capped = [], 0
    print(f"{'target':24}{'arboracle':>10}{'AALpy':>10}{'ratio':>10}  algorithm")
    for target in options.targets:
        ours, report = learn(options.arboracle, target, *terms)
        cap = max(options.cap, LEAST_CAP_RATIO * ours.seconds)
        algorithm, theirs = faster_of_aalpy(target, report["states"], cap)
        ratio, bound = theirs.seconds / ours.seconds, ">" if theirs.capped else ""
        cells = f"{ours.seconds:10.2f}{f'{bound}{theirs.seconds:.2f}':>10}{f'{bound}{ratio:.1f}':>10}"
        print(f"{target.stem:24}{cells}  {'both capped' if theirs.capped else algorithm}", flush=True)
        if theirs.seconds >= LEAST_SECONDS:
            ratios.append(ratio)
            capped += theirs.capped
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(
            f"\nGeometric mean: {mean:.1f} times as fast on {len(ratios)} targets where AALpy needs a second"
        )
        if capped:
            print(f"AALpy was stopped on {capped} of them, so the true mean is higher.")


if __name__ == "__main__":
    main()
