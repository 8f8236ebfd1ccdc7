"""The guides and the clients' pages, run as they are written."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import pytest
from server import BINARY, ENVIRONMENT, REPOSITORY, Server

DOCS = REPOSITORY / "docs"


def blocks(page: str, language: str) -> list[str]:
    text = (DOCS / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def follow(guide: str, folder: Path) -> str:
    return run(blocks(f"guides/{guide}", "sh"), folder)


def run(commands: list[str], folder: Path) -> str:
    """Runs commands in a shell, and gives their output. A server that they start with gets a free port."""
    for name in ["client", "examples"]:
        (folder / name).symlink_to(REPOSITORY / name)
    path = os.pathsep.join([str(BINARY.parent), str(Path(sys.executable).parent), ENVIRONMENT["PATH"]])
    environment = {**ENVIRONMENT, "PATH": path, "ARBORACLE_LISTEN": "127.0.0.1:0"}

    def run_all() -> str:
        shell = ["bash", "-euo", "pipefail", "-c", "".join(commands)]
        return subprocess.check_output(shell, cwd=folder, env=environment, text=True)

    if not commands[0].startswith("arboracle serve"):
        return run_all()
    serve = commands.pop(0).split()
    with subprocess.Popen(serve, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            environment["ARBORACLE_SERVER"] = server.stdout.readline().split()[-1]
            return run_all()
        finally:
            server.kill()


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_the_readme(tmp_path: Path) -> None:
    *alone, serve, contest = (block for block in blocks("../README.md", "sh") if "arboracle " in block)
    output = run(alone, tmp_path)
    for shown in blocks("../README.md", "text"):
        assert shown in output
    assert ">Gapped*<" in (tmp_path / "english.svg").read_text(encoding="utf-8")

    (tmp_path / "contest").mkdir()
    assert re.search(r"ada +1\b", run([serve, contest], tmp_path / "contest"))


def test_writing_a_learner(tmp_path: Path) -> None:
    output = follow("own-learner.md", tmp_path)
    assert re.search(r"solved with \d+ MQs and \d+ EQs", output)
    assert "equivalent" in output


def test_excerpts_come_from_the_example_that_is_tested() -> None:
    example = REPOSITORY / "client/python/examples/own_learner.py"
    code = " ".join(example.read_text(encoding="utf-8").split())
    for block in blocks("guides/own-learner.md", "python"):
        assert " ".join(block.split()) in code


def test_learning_a_program(tmp_path: Path) -> None:
    output = follow("learn-a-program.md", tmp_path)
    for shown in blocks("guides/learn-a-program.md", "text"):
        assert shown in output
    for language, file in [("toml", "shell.toml"), ("python", "is_float.py")]:
        [shown] = blocks("guides/learn-a-program.md", language)
        assert shown in (REPOSITORY / "examples" / file).read_text(encoding="utf-8")


def test_hosting_a_course(tmp_path: Path) -> None:
    follow("course.md", tmp_path)
    grades = rows(tmp_path / "grades.csv")
    assert (len(grades), len(rows(tmp_path / "tokens.csv"))) == (30, 31)
    assert [(row["team"], row["solved"]) for row in grades[:2]] == [("team-07", "2"), ("latecomers", "0")]
    assert {row["target"] for row in rows(tmp_path / "runs.csv")} == {"drill-1", "exam-1", "exam-2", "exam-3"}


def test_learning_a_grammar(tmp_path: Path) -> None:
    output = follow("grammar.md", tmp_path)
    for shown in blocks("guides/grammar.md", "text"):
        assert shown in output
    assert "equivalent" in output.splitlines()
    assert ">VP*<" in (tmp_path / "learned.svg").read_text(encoding="utf-8")


def test_comparing_learners(tmp_path: Path) -> None:
    output = follow("compare-learners.md", tmp_path)
    runs = rows(tmp_path / "results/runs.csv")
    assert [row["outcome"] for row in runs] == ["equivalent"] * 36
    mine, ours = (
        geometric_mean(
            int(row["cost"]) for row in runs if (row["algorithm"], row["eq_cost"]) == (name, "100")
        )
        for name in ["mine", "genmulti"]
    )
    assert f"{mine / ours:.3f}" in output
    assert "| mine | 3/3 |" in output
    assert len(rows(tmp_path / "tested/runs.csv")) == 6


def test_the_python_page(server: Server, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("ARBORACLE_SERVER", server.url)
    for block in blocks("python.md", "python"):
        exec(block, {})
