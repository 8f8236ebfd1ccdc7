"""Times each feature through the library, gRPC, the command line and Python, and prints a Markdown table.

It needs `cargo build --release --workspace` and the Python client. All interfaces must give the same result.
"""

import json
import os
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from arboracle import Dfa, Teacher, TreeAutomaton, TreeRun, WordRun
from process import arguments, measure

COLUMNS = LIBRARY, GRPC, COMMAND, PYTHON = "Rust library", "gRPC from Rust", "Command line", "Python"
ROUNDS = 3
Result = TypeVar("Result")
Cell = tuple[float, int]
"""The seconds, and a number that stands for the result."""
Cells = dict[str, Cell]

JUDGE = """
import json, sys
from arboracle import Dfa, answer_lines
file = json.load(open(sys.argv[1]))
start, *rules = sorted(file["transitions"], key=lambda rule: rule["symbol"])
steps = {(rule["children"][0], file["symbols"][rule["symbol"]]["name"]): rule["target"] for rule in rules}
answer_lines(Dfa(start["target"], steps, set(file["accepting"])).accepts)
"""


def words(states: int, letters: int = 2) -> str:
    return f"states={states} letters={letters}"


def trees(transitions: int, dimension: int = 2) -> str:
    return f"dimension={dimension} states={transitions // 10} transitions={transitions} ranks=0,0,1,1,2,2,3"


def grammar(rules: int) -> str:
    """Only one symbol has each rank above 0, so the skeletons need no determinising."""
    return f"states={rules // 10} transitions={rules} ranks=0,0,1,2,3"


class Lab:
    """The binaries, a folder of generated files, and a teacher with its SQLite ledger."""

    def __init__(self, arboracle: Path, folder: Path, seeds: random.Random) -> None:
        self.arboracle, self.folder, self.seeds = arboracle, folder, seeds
        self.timer = arboracle.with_name("time-feature")
        self.url = ""
        self.token = secrets.token_hex(16)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Starts a new teacher, which takes the place of any other until the block ends."""
        data = tempfile.mkdtemp(dir=self.folder)
        command = [str(self.arboracle), "serve", "--no-bundled", "--listen=127.0.0.1:0", "--data", data]
        environment = {"ARBORACLE_ADMIN_TOKEN": self.token, "ARBORACLE_LOG": "error"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            earlier, self.url = self.url, server.stdout.readline().split()[-1]
            try:
                yield
            finally:
                self.url = earlier
                server.kill()

    def generate(self, size: str, extension: str = "fta", folder: Path | None = None) -> Path:
        seed = self.seeds.getrandbits(48)
        file = (folder or self.folder) / f"t{seed}.{extension}"
        options = (f"--{option}" for option in f"{size} seed={seed}".split())
        measure(self.arboracle, "generate", *options, "--out", file)
        return file

    def host(self, *command: str | Path) -> Any:
        options = ("--server", self.url, "--token", self.token, "--json")
        return json.loads(measure(self.arboracle, *command, *options).output)

    def offer(self, file: Path, *terms: str) -> str:
        """Adds a file under a new name, so that no interface gains from the teacher's work for another."""
        name = secrets.token_hex(8)
        self.host("target", "add", file, "--name", name, *terms)
        return name

    def rust(self, feature: str, file: Path, given: object = "", target: str | None = None) -> Cell:
        remote = () if target is None else (self.url, target)
        seconds, result = measure(self.timer, feature, file, str(given), *remote).output.split()
        return float(seconds), int(result)

    def library_and_grpc(self, feature: str, file: Path, given: object = "", *terms: str) -> Cells:
        target = self.offer(file, *terms)
        return {LIBRARY: self.rust(feature, file, given), GRPC: self.rust(feature, file, given, target)}

    def command(self, result: Callable[[Any], int], *command: str | Path) -> Cell:
        measured = measure(self.arboracle, command[0], "--json", *command[1:])
        return measured.seconds, result(json.loads(measured.output))

    @contextmanager
    def python(self, file: Path, dimension: int = 2) -> Iterator[Any]:
        """A new run on a file."""
        with Teacher(self.url) as teacher:
            yield (teacher.start_words if dimension == 1 else teacher.start_trees)(self.offer(file))


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def membership(lab: Lab, size: str, count: int, *, batched: bool = True) -> Cells:
    """Asks about distinct random words of 30 letters, or random members and near misses among trees."""
    file, dimension = lab.generate(size, "json"), 1 if "letters" in size else 2
    with lab.python(file, dimension) as run:
        if dimension == 1:
            accepts = read_automaton(run, file).accepts
            drawn = (tuple(lab.seeds.choices(run.letters, k=30)) for _ in range(count))
            labels = {word: accepts(word) for word in drawn}
        else:
            labels = dict(run.sample("random", count))
    terms = map(",".join if dimension == 1 else repr, labels)
    sample = file.with_suffix(".txt")
    sample.write_text("".join(f"{'-+'[m]} {term}\n" for term, m in zip(terms, labels.values(), strict=True)))

    cells = lab.library_and_grpc("batch" if batched else "single", file, sample)
    with lab.python(file, dimension) as run:
        batches = [list(labels)] if batched else [[query] for query in labels]
        seconds, answers = timed(lambda: [answer for batch in batches for answer in run.member(batch)])
        cells[PYTHON] = seconds, sum(a == b for a, b in zip(answers, labels.values(), strict=True))
    assert cells[PYTHON][1] == len(labels), "some answers are wrong"
    if not batched:
        return {column: (seconds / len(labels), right) for column, (seconds, right) in cells.items()}
    return cells | {COMMAND: lab.command(lambda out: out["correct"], "accepts", file, "--sample", sample)}


def read_automaton(run: WordRun | TreeRun, path: Path) -> Any:
    file, symbols = json.loads(path.read_text()), run.target.symbols
    rules = {(symbols[r["symbol"]], tuple(r["children"])): r["target"] for r in file["transitions"]}
    if isinstance(run, TreeRun):
        return TreeAutomaton(rules, set(file["accepting"]))
    start = rules.pop((symbols[0], ()))
    steps = {(state, letter.name): to for (letter, (state,)), to in rules.items()}
    return Dfa(start, steps, set(file["accepting"]))


def equivalence(lab: Lab, size: str) -> Cells:
    """Proposes the target itself, so that the whole of it is compared."""
    file = lab.generate(size, "json")
    cells = lab.library_and_grpc("eq", file)
    with lab.python(file) as run:
        hypothesis = read_automaton(run, file)
        cells[PYTHON] = timed(lambda: run.equivalent(hypothesis) is None)
    submit = ("run", "submit", lab.offer(file), file, "--server", lab.url)
    return cells | {COMMAND: (measure(lab.arboracle, *submit).seconds, True)}


def samples(lab: Lab, size: str, count: int) -> Cells:
    file = lab.generate(size)
    cells = lab.library_and_grpc("sample", file, count)
    with lab.python(file, 1 if "letters" in size else 2) as run:
        return cells | {PYTHON: timed(lambda: sum(member for _, member in run.sample("random", count)))}


def learning(lab: Lab, size: str, *, source: str, policy: str = "smallest") -> Cells:
    file, terms = lab.generate(size), ("--policy", policy, "--eq-cost", "100" if policy == "random" else "1")
    use = {"eq": "mq,eq", "tests": "mq,tests", "samples": "positive,negative"}[source]
    learn = ("learn", lab.offer(file, *terms), "--use", use, "--server", lab.url)
    cells = lab.library_and_grpc(f"learn-{source}", file, policy, *terms)
    return cells | {COMMAND: lab.command(lambda out: out["cost"], *learn)}


def program(lab: Lab, size: str) -> Cells:
    file = lab.generate(size, "json")
    learn = ("learn", "--letters=a,b", "--max-states=10000", "--lines", "--")
    return {
        LIBRARY: lab.rust("program", file),
        COMMAND: lab.command(lambda out: out["cost"], *learn, lab.timer, "judge", file),
        PYTHON: lab.command(lambda out: out["cost"], *learn, sys.executable, "-c", JUDGE, file),
    }


def loading(lab: Lab, size: str, *, extension: str) -> Cells:
    file = lab.generate(size, extension)
    return {LIBRARY: lab.rust("load", file), COMMAND: lab.command(lambda out: out["states"], "inspect", file)}


def comparing(lab: Lab, size: str) -> Cells:
    file = lab.generate(size)
    other = file.with_suffix(".timbuk")
    measure(lab.arboracle, "convert", file, other)
    command = lab.command(lambda out: out["equivalent"], "equiv", file, other)
    return {LIBRARY: lab.rust("compare", file, other), COMMAND: command}


def yields(lab: Lab, size: str, count: int) -> Cells:
    file = lab.generate(size)
    command = lab.command(lambda out: len(out["yields"]), "yield", "--automaton", file, f"--count={count}")
    return {LIBRARY: lab.rust("yields", file, count), COMMAND: command}


def parsing(lab: Lab, length: int) -> Cells:
    """Parses the leaves of a random member."""
    file = lab.generate("states=10 ranks=0,0,2", "json")
    with lab.python(file) as run:
        automaton, (a, b, pair) = read_automaton(run, file), run.target.symbols
    while True:
        parts = [leaf() for leaf in lab.seeds.choices([a, b], k=length)]
        sentence = " ".join(map(repr, parts))
        while len(parts) > 1:
            at = lab.seeds.randrange(len(parts) - 1)
            parts[at : at + 2] = [pair(*parts[at : at + 2])]
        if automaton.accepts(parts[0]):
            break
    command = lab.command(lambda out: out["accepted"], "accepts", file, "--string", sentence)
    return {LIBRARY: lab.rust("parse", file, sentence), COMMAND: command}


def bench(lab: Lab, size: str, targets: int) -> Cells:
    folder = Path(tempfile.mkdtemp(dir=lab.folder))
    with lab.serving():
        for _ in range(targets):
            lab.offer(lab.generate(size, folder=folder))
        cells = {LIBRARY: lab.rust("bench", folder), GRPC: lab.rust("bench", folder, target="")}
        command = ("bench", "--jobs=1", "--server", lab.url)
        return cells | {COMMAND: lab.command(lambda out: out["summary"][0]["cost"], *command)}


def board(lab: Lab, teams: int, targets: int) -> Cells:
    files = [lab.generate(words(8), "json") for _ in range(targets)]
    with lab.serving():
        ranked = {lab.offer(file, "--ranked"): file for file in files}
        for team in range(teams):
            with Teacher(lab.url, lab.host("team", "add", f"team {team}")["token"]) as teacher:
                for name, file in ranked.items():
                    run = teacher.start_words(name, ranked=True)
                    run.equivalent(read_automaton(run, file))
        grpc = lab.rust("board", lab.folder, target="")
        assert grpc[1] == teams * targets, "the board is wrong"
        command = ("board", "--server", lab.url, "--token", lab.token)
        return {GRPC: grpc, COMMAND: lab.command(lambda out: sum(row["solved"] for row in out), *command)}


# Each feature has a function that times it, and for each input that function's arguments.
FEATURES: dict[str, tuple[Callable[..., Cells], dict[str, tuple[Any, ...]]]] = {
    "A batch of MQs": (
        membership,
        {
            "100 words": (words(20), 100),
            "100,000 words": (words(1000, 10), 100_000),
            "100 trees": (trees(200), 100),
            "5,000 trees": (trees(10_000), 5000),
        },
    ),
    "One small MQ": (
        partial(membership, batched=False),
        {"20 states": (words(20), 500), "10,000 states": (words(10_000, 10), 500)},
    ),
    "An EQ": (equivalence, {"200 transitions": (trees(200),), "50,000 transitions": (trees(50_000),)}),
    "A random sample": (
        samples,
        {
            "100 trees": (trees(200), 100),
            "5,000 trees": (trees(10_000), 5000),
            "50,000 words": (words(1000, 10), 50_000),
        },
    ),
    "Learning with smallest counterexamples": (
        partial(learning, source="eq"),
        {"200 transitions": (trees(200),), "1,000 transitions": (trees(1000),)},
    ),
    "Learning with random counterexamples": (
        partial(learning, source="eq", policy="random"),
        {"20 states": (words(20),), "500 states": (words(500, 4),)},
    ),
    "Learning by tests": (
        partial(learning, source="tests"),
        {"20 states": (words(20),), "200 states": (words(200),)},
    ),
    "Learning a program": (program, {"20 states": (words(20),), "200 states": (words(200),)}),
    "Learning from samples": (
        partial(learning, source="samples"),
        {"20 states": (words(20),), "1,000 states": (words(1000, 4),)},
    ),
    "Loading an automaton": (
        partial(loading, extension="fta"),
        {"200 transitions": (trees(200),), "100,000 transitions": (trees(100_000),)},
    ),
    "Loading a grammar": (
        partial(loading, extension="y"),
        {"100 rules": (grammar(100),), "100,000 rules": (grammar(100_000),)},
    ),
    "Comparing two files": (
        comparing,
        {"200 transitions": (trees(200),), "50,000 transitions": (trees(50_000),)},
    ),
    "Listing yields": (yields, {"10 yields": (trees(200), 10), "1,000 yields": (trees(2000), 1000)}),
    "Parsing a sentence": (parsing, {"10 words": (10,), "60 words": (60,)}),
    "`bench`": (bench, {"3 targets of 20 states": (words(20), 3), "30 of 50 states": (words(50), 30)}),
    "The board": (board, {"10 runs": (5, 2), "1,000 runs": (50, 20)}),
}


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.995 else (1e3, "ms") if seconds >= 0.000995 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def row(rounds: list[Cells]) -> list[str]:
    """The median time for each interface, and its ratio to the first that has the feature."""
    for cells in rounds:
        if len({result for _, result in cells.values()}) > 1:
            sys.exit(f"the interfaces disagree: {cells}")
    times = {c: statistics.median(cells[c][0] for cells in rounds) for c in COLUMNS if c in rounds[0]}
    first, *others = times
    texts = {c: f"{duration(times[c])} ({rounded(times[c] / times[first])}\u00d7)" for c in others}
    return [duration(times[c]) if c == first else texts.get(c, "-") for c in COLUMNS]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="(default: a fresh one)")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="time the features with this in their name"
    )
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ARBORACLE_")]:
        del os.environ[name]

    print(f"Seed {options.seed}\n\n| Feature | Input | {' | '.join(COLUMNS)} |\n{'|---' * 6}|")
    for feature, (function, inputs) in FEATURES.items():
        for given, values in inputs.items() if options.only in feature else ():
            # The system's temporary folder may be in memory, where a commit costs nothing.
            with tempfile.TemporaryDirectory(dir=options.arboracle.parent) as folder:
                lab = Lab(options.arboracle, Path(folder), random.Random(f"{options.seed} {feature} {given}"))
                with lab.serving():
                    cells = row([function(lab, *values) for _ in range(ROUNDS)])
            print(f"| {feature} | {given} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
