"""The helper that turns a function into a `--lines` program."""

import json
import subprocess
import sys


def answer(function: str, texts: list[str]) -> subprocess.CompletedProcess[str]:
    code = f"from arboracle import answer_lines, parses; import os; answer_lines({function})"
    lines = "".join(json.dumps(text, ensure_ascii=False) + "\n" for text in texts)
    return subprocess.run([sys.executable, "-c", code], input=lines, capture_output=True, encoding="utf-8")


def test_a_parser_accepts_whatever_it_returns() -> None:
    assert answer("parses(float, ValueError)", ["0", "", "1e", "1\n"]).stdout == "1\n0\n0\n1\n"


def test_texts_arrive_whole_and_prints_are_no_answers() -> None:
    noisy = "lambda text: print(1) or os.write(1, b'0') > 0 and text == 'é\\u2028\\n'"
    assert answer(noisy, ["é\u2028\n", "é"]).stdout == "1\n0\n"


def test_another_exception_or_result_is_no_rejection() -> None:
    for function, cause in [("parses(float, KeyError)", "ValueError"), ("len", "wrap a parser")]:
        ran = answer(function, ["x"])
        assert (ran.returncode, ran.stdout) == (1, "")
        assert cause in ran.stderr
