"""Terms, samples and saved automata, against the command line."""

import json
import subprocess
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import pytest
from server import BINARY, ENVIRONMENT, Server

from arboracle import Dfa, SampleCutShort, Symbol, Teacher, Tree, TreeAutomaton
from arboracle.v1 import teacher_pb2 as wire

TARGETS = ["tomita-3", "boolean-formulas", "json", "copy", "english", "www"]
ODD_NAMES = ["a b", "ε", ".", "#", "x->y", 'q"', "[0,1]", "3:", "é\n", "[", "-"]


def command(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BINARY, *arguments], env=ENVIRONMENT, capture_output=True, text=True)


def teacher_s_answers(run: Any, terms: list[str]) -> list[bool]:
    """The teacher parses these terms itself."""
    request = wire.MembershipRequest(run=run.id, terms=terms)
    return list(run._call("Membership", request, wire.MembershipResponse).answers)


def prefix_automaton(trees: list[Tree]) -> TreeAutomaton[Tree]:
    """The automaton of exactly these trees."""
    nodes = [node for tree in trees for node in tree.subtrees()]
    return TreeAutomaton({(node.symbol, node.children): node for node in nodes}, trees)


def test_a_target_states_its_policy_and_times(server: Server, teacher: Teacher, tmp_path: Path) -> None:
    Dfa(0, {(0, "timed"): 1}, {1}).save(tmp_path / "timed.fta")
    terms = "--policy random --opens 2020-01-02T03:00+01:00 --closes 2999-01-01T00:00Z"
    server.run("target", "add", str(tmp_path / "timed.fta"), *terms.split())
    timed, plain = (teacher.start_words(name).target for name in ["timed", "tomita-1"])
    opens, closes = datetime(2020, 1, 2, 2, tzinfo=timezone.utc), datetime(2999, 1, 1, tzinfo=timezone.utc)
    assert (timed.policy, timed.opens, timed.closes) == ("random", opens, closes)
    assert (plain.policy, plain.opens, plain.closes) == ("smallest", None, None)


@pytest.mark.parametrize("name", TARGETS)
def test_the_teacher_reads_printed_trees_and_so_does_parse(teacher: Teacher, name: str) -> None:
    run = teacher.start_trees(name)
    trees, labels = zip(*run.sample("random", 60), strict=True)
    assert set(labels) == {True, False}
    assert teacher_s_answers(run, [tree.term() for tree in trees]) == list(labels)
    assert [run.parse(repr(tree)) for tree in trees] == list(trees)


@pytest.mark.parametrize("name", TARGETS)
def test_a_saved_automaton_has_the_language_that_it_has_in_python(
    teacher: Teacher, name: str, tmp_path: Path
) -> None:
    run = teacher.start_trees(name)
    trees = list(dict(run.sample("random", 40)))
    automaton = prefix_automaton(trees[::2])
    assert [automaton.accepts(tree) for tree in trees] == [i % 2 == 0 for i in range(len(trees))]
    automaton.save(tmp_path / "saved.fta")
    statuses = [command("accepts", tmp_path / "saved.fta", tree.term()).returncode for tree in trees[:6]]
    assert [status == 0 for status in statuses] == [True, False] * 3


def test_a_saved_dfa_is_the_target(tmp_path: Path) -> None:
    tens = Dfa("even", {("even", "1"): "odd", ("odd", "0"): "even"}, {"even", "unused"})
    assert [tens.accepts(word) for word in ["", "1", "1010", "0"]] == [True, False, True, False]
    tens.save(tmp_path / "tens.fta")
    assert command("equiv", tmp_path / "tens.fta", "tomita-2").returncode == 0
    TreeAutomaton[int]({}, []).save(tmp_path / "empty.fta")
    assert json.loads(command("inspect", tmp_path / "empty.fta", "--json").stdout)["states"] == 0
    with pytest.raises(ValueError, match="convert"):
        tens.save(tmp_path / "tens.dot")


def test_odd_names_survive_files_and_terms(server: Server, teacher: Teacher, tmp_path: Path) -> None:
    Dfa(0, {(i, name): i + 1 for i, name in enumerate(ODD_NAMES)}, {len(ODD_NAMES)}).save(tmp_path / "w.fta")
    leaves = [Symbol(0, name, 0, "", ())() for name in [*ODD_NAMES, ""]]
    tree = Symbol(0, "f", len(leaves), ",".join("." * len(leaves)), ())(*leaves)
    prefix_automaton([tree]).save(tmp_path / "t.fta")
    for name in "wt":
        server.run("target", "add", str(tmp_path / f"{name}.fta"), "--name", f"odd-{name}")
        run = teacher.start_trees(f"odd-{name}")
        [(member, _)] = run.sample("representative")
        assert {node.symbol.name for node in member.subtrees()} - {"f"} == {*ODD_NAMES, ""}
        assert teacher_s_answers(run, [member.term()]) == [True]
        assert run.parse(member.term()) is member


def test_terms_may_be_spelled_in_every_documented_way(teacher: Teacher) -> None:
    words, trees = teacher.start_words("tomita-1"), teacher.start_trees("boolean-formulas")
    assert {words.parse(text) for text in ["100", "1,0,0", ' 1 "0", 0 ']} == {("1", "0", "0")}
    assert words.parse("") == words.parse("ε") == ()
    spellings = ["and[true,not[false]]", 'and ( 2: "true"() ,\n # why\n not(false) ) # so']
    assert {repr(trees.parse(text)) for text in spellings} == {"and(true,not(false))"}
    deep = "not(" * 50_000 + "true" + ")" * 50_000
    assert trees.parse(deep).term() == deep


def test_nothing_in_a_comment_is_read_as_a_name(teacher: Teacher) -> None:
    run = teacher.start_trees("copy")
    assert repr(run.parse("# a\nb")) == "b"
    for term in ["# b", "#" * 200]:
        with pytest.raises(ValueError, match="not well formed"):
            run.parse(term)


def test_children_of_dimension_3_are_in_level_order(server: Server, teacher: Teacher, tmp_path: Path) -> None:
    (tmp_path / "levels.fta").write_text("r(3: Q(Q(Q),Q)) -> F; a -> Q; b -> Q; c -> Q; d -> Q")
    server.run("target", "add", str(tmp_path / "levels.fta"))
    run = teacher.start_trees("levels")
    assert repr(run.parse("r[a,b,c,d]")) == "r(3: a(b(d),c))"
    with pytest.raises(ValueError, match="no symbol r"):
        run.parse("r(3: a(b,c,d))")


@pytest.mark.parametrize(
    "term",
    [
        "",
        "not(",
        "not(true",
        "not(true))",
        "not(true]",
        "true,true",
        "not(true)(true)",
        "not(3: true)",
        "nor",
    ],
)
def test_a_bad_term_is_a_value_error(teacher: Teacher, term: str) -> None:
    with pytest.raises(ValueError, match=r"column|no symbol|children are written"):
        teacher.start_trees("boolean-formulas").parse(term)


def test_a_sample_comes_in_pages_and_its_labels_join_the_cache(teacher: Teacher) -> None:
    run = teacher.start_words("tomita-4")
    examples = run.sample("random", 20_000, seed=3)
    assert all(member == ("000" not in "".join(word)) for word, member in examples)
    assert run.member(word for word, _ in examples) == [member for _, member in examples]
    assert (run.counts.samples, run.counts.requests, run.counts.mq) == (20_000, 2, 0)
    assert {member for _, member in run.sample("separative")} == {False}


def test_a_budget_that_ends_inside_a_sample_leaves_what_was_paid(
    server: Server, teacher: Teacher, tmp_path: Path
) -> None:
    Dfa(0, {(0, "short"): 1, (1, "short"): 0}, {1}).save(tmp_path / "short.fta")
    server.run("target", "add", str(tmp_path / "short.fta"), "--budget", "3")
    with pytest.raises(SampleCutShort) as short:
        teacher.start_words("short").sample("random", 10)
    assert len(short.value.examples) == 3
