"""One of AALpy's learners, as a command for `arboracle bench --learner`.

It asks the teacher's equivalence queries or, with --tester, lets one of AALpy's own testers answer them.
"""

import argparse
import json
import os
import random
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from aalpy.base.Oracle import Oracle
from aalpy.base.SUL import SUL
from aalpy.learning_algs.deterministic.KV import run_KV
from aalpy.learning_algs.deterministic.LSharp import run_Lsharp
from aalpy.learning_algs.deterministic.LStar import run_Lstar
from aalpy.oracles.RandomWalkEqOracle import RandomWalkEqOracle
from aalpy.oracles.WpMethodEqOracle import RandomWpMethodEqOracle
from arboracle import Teacher, WordRun
from arboracle.aalpy import RunOracle, RunSUL, from_aalpy

LEARNERS: dict[str, Any] = {"lstar": run_Lstar, "kv": run_KV, "lsharp": run_Lsharp}
TESTERS: dict[str, Any] = {"wp": RandomWpMethodEqOracle, "walk": RandomWalkEqOracle}
# Over one letter, a tester may find few words that are new.
MOST_DRAWS_PER_TEST = 20


class Recorder(SUL):
    """Answers as a hypothesis does, so that a tester finds no fault and shows all its words."""

    def __init__(self, hypothesis: Any) -> None:
        super().__init__()
        self.words: list[list[str]] = []
        self._initial = self._state = hypothesis.initial_state

    def pre(self) -> None:
        self.words.append([])
        self._state = self._initial

    def post(self) -> None:
        pass

    def step(self, letter: str) -> bool:
        self.words[-1].append(letter)
        self._state = self._state.transitions[letter]
        return bool(self._state.is_accepting)


class Tests(Oracle):
    """Asks the words of a tester until the hypothesis gets one wrong, or `streak` new ones right.

    Left alone, a tester reads the verdict after every letter, and each prefix would cost a query.
    """

    def __init__(self, run: WordRun, tester: Any, streak: int) -> None:
        super().__init__(list(run.letters), RunSUL(run))
        self._run, self._tester, self._streak = run, tester, streak
        self.settled_at = 0
        """The queries that had been paid when the latest hypothesis was made."""

    def find_cex(self, hypothesis: Any) -> tuple[Any, ...] | None:
        from_aalpy(hypothesis)
        self.settled_at = self._run.counts.mq
        for word in islice(self._words(hypothesis), MOST_DRAWS_PER_TEST * self._streak):
            if self._run.member([word]) != [accepts(hypothesis, word)]:
                return tuple(word)
            if self._run.counts.mq - self.settled_at >= self._streak:
                break
        return None

    def _words(self, hypothesis: Any) -> Iterator[list[str]]:
        while True:
            recorder = Recorder(hypothesis)
            self._tester(self.alphabet, recorder).find_cex(hypothesis)
            yield from recorder.words


def accepts(hypothesis: Any, word: list[str]) -> bool:
    state = hypothesis.initial_state
    for letter in word:
        state = state.transitions[letter]
    return bool(state.is_accepting)


def main() -> None:
    """Learns the target of the run that the variables name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learner", choices=LEARNERS)
    parser.add_argument("--tester", choices=TESTERS, help="random Wp or random walks, in place of EQs")
    parser.add_argument("--tests", type=int, default=1000, help="new tests in a row to pass (default: 1000)")
    options = parser.parse_args()
    if "ARBORACLE_RUN" not in os.environ:
        parser.error("start it through `arboracle bench --learner`")
    random.seed(int(os.environ.get("ARBORACLE_SEED", "0")))

    with Teacher() as teacher:
        run = teacher.start_words(os.environ["ARBORACLE_TARGET"], key=os.environ["ARBORACLE_RUN"])
        # The run has a cache of its own.
        settings = {"automaton_type": "dfa", "cache_and_non_det_check": False, "print_level": 0}
        learn = partial(LEARNERS[options.learner], list(run.letters), RunSUL(run), **settings)
        if options.tester is None:
            learn(RunOracle(run))
        else:
            tests = Tests(run, TESTERS[options.tester], options.tests)
            run.finish(from_aalpy(learn(tests)))
            print(json.dumps({"settled_at": tests.settled_at}))


if __name__ == "__main__":
    main()
