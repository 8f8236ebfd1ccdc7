"""Turning a function into a program for `arboracle learn --lines`."""

import json
import os
import sys
from collections.abc import Callable


def answer_lines(accepts: Callable[[str], bool]) -> None:
    """Answers the texts that `arboracle learn --lines` sends, until it has no more.

    An exception is no rejection: it ends the program, and `learn` shows it with the text. Whatever `accepts`
    prints goes to standard error, so that it is not taken for an answer.
    """
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0) as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        for line in sys.stdin.buffer:
            answer = accepts(json.loads(line))
            # A parser's result is no verdict: `float("0")` is false, though the text is accepted.
            if answer is not True and answer is not False:
                raise TypeError(f"expected True or False, not {answer!r}: wrap a parser in `parses`")
            answers.write(b"1\n" if answer else b"0\n")


def parses(
    parser: Callable[[str], object], rejection: type[Exception] | tuple[type[Exception], ...]
) -> Callable[[str], bool]:
    """The function that accepts a text unless `parser` raises `rejection` for it."""

    def accepts(text: str) -> bool:
        try:
            parser(text)
        except rejection:
            return False
        return True

    return accepts
