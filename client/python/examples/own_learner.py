"""Angluin's L*, with every suffix of a counterexample as a new column.

Usage: python own_learner.py TARGET, with the teacher's address in ARBORACLE_SERVER.
`arboracle bench --learner` names the target and the run in variables instead.
"""

import os
import sys

from arboracle import Dfa, Teacher, Word, WordRun

Row = tuple[bool, ...]


def close(run: WordRun, suffixes: list[Word]) -> Dfa[Row]:
    """The automaton whose states are the distinct rows, found breadth first from the empty word."""

    def rows(prefixes: list[Word]) -> list[Row]:
        # One request for all cells. Those of earlier rounds come from the cache.
        answers = iter(run.member(prefix + suffix for prefix in prefixes for suffix in suffixes))
        return [tuple(next(answers) for _ in suffixes) for _ in prefixes]

    [initial] = rows([()])
    access: dict[Row, Word] = {initial: ()}
    transitions: dict[tuple[Row, str], Row] = {}
    while steps := [(row, a) for row in access for a in run.letters if (row, a) not in transitions]:
        words = [(*access[row], letter) for row, letter in steps]
        for step, word, row in zip(steps, words, rows(words), strict=True):
            transitions[step] = row
            access.setdefault(row, word)
    return Dfa(initial, transitions, accepting=[row for row in access if row[0]])


def learn(run: WordRun) -> Dfa[Row]:
    suffixes: list[Word] = [()]
    while counterexample := run.equivalent(hypothesis := close(run, suffixes)):
        word = counterexample.value
        suffixes += [word[start:] for start in range(len(word)) if word[start:] not in suffixes]
    return hypothesis


if __name__ == "__main__":
    with Teacher() as teacher:
        target = sys.argv[1] if sys.argv[1:] else os.environ["ARBORACLE_TARGET"]
        run = teacher.start_words(target, key=os.environ.get("ARBORACLE_RUN"))
        learn(run)
        print(f"solved with {run.counts.mq} MQs and {run.counts.eq} EQs")
