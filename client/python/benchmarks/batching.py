"""One batched `member` against one call for each query, on the same random words.

Usage: PYTHONPATH=tests python benchmarks/batching.py. ARBORACLE_BIN names the binary.
"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from server import Server

from arboracle import Teacher, Word, WordRun

LENGTH = 20


def per_second(run: WordRun, words: list[Word], ask: Callable[[WordRun, list[Word]], list[bool]]) -> float:
    start = time.perf_counter()
    ask(run, words)
    seconds = time.perf_counter() - start
    assert run.counts.mq == len(words)
    return len(words) / seconds


def singly(run: WordRun, words: list[Word]) -> list[bool]:
    return [run.member([word])[0] for word in words]


with tempfile.TemporaryDirectory() as data, Server(Path(data)) as server, Teacher(server.url) as teacher:
    numbers = random.Random(0).sample(range(2**LENGTH), 100_000)
    words = [tuple(f"{number:0{LENGTH}b}") for number in numbers]
    single = per_second(teacher.start_words("tomita-3"), words[:2000], singly)
    print(f"one call for each word: {single:9,.0f} words/s")
    for size in [100, 2000, len(words)]:
        batched = per_second(teacher.start_words("tomita-3"), words[:size], WordRun.member)
        print(f"one call for {size:7,}:   {batched:9,.0f} words/s, {batched / single:.0f} times as fast")
