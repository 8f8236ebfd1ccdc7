import pickle
from itertools import product
from pathlib import Path

import pytest
from server import Server

from arboracle import BudgetSpent, Counterexample, Counts, Dfa, Refused, Teacher, Tree, TreeAutomaton

ONES = Dfa("ones", {("ones", "1"): "ones"}, {"ones"})


def test_targets_are_described(teacher: Teacher) -> None:
    targets = {target.name: target for target in teacher.targets()}
    assert (targets["tomita-1"].dimension, targets["copy"].dimension) == (1, 3)
    assert targets["copy"].sources == {"mq", "eq", "positive", "negative"}
    assert any(symbol.marks == (3,) for symbol in targets["copy"].symbols)


def test_words_are_answered_and_paid_for_once(teacher: Teacher) -> None:
    run = teacher.start_words("tomita-1")
    assert run.member(["11", "", ("1", "1"), "10", "1"]) == [True, True, True, False, True]
    assert run.member(["10"]) == [False]
    assert run.counts == Counts(mq=4, mq_nodes=5, eq=0, samples=0, requests=1, cost=4)
    assert run.cache_hits == 2


def test_a_batch_past_the_limits_is_split(teacher: Teacher) -> None:
    words = [word for length in range(9) for word in product("01", repeat=length)]
    for limit in ["batch_trees", "request_bytes"]:
        run = teacher.start_words("tomita-1")
        setattr(run._limits, limit, 200)
        assert run.member(words) == ["0" not in word for word in words]
        assert run.counts.mq == len(words)
        assert run.counts.requests > 2


def test_the_empty_word_is_a_counterexample_with_a_free_label(teacher: Teacher) -> None:
    run = teacher.start_words("tomita-1")
    counterexample = run.equivalent(Dfa(0, {(0, "1"): 1, (1, "1"): 1}, {1}))
    assert counterexample
    assert counterexample == Counterexample((), member=True)
    assert run.member([""]) == [True]
    assert run.equivalent(ONES) is None
    assert (run.counts.mq, run.counts.eq) == (0, 2)


def test_finish_judges_for_free_and_closes(teacher: Teacher) -> None:
    right, wrong = teacher.start_words("tomita-1"), teacher.start_words("tomita-2")
    assert (right.finish(ONES), wrong.finish(ONES), right.counts.cost) == (True, False, 0)
    with pytest.raises(Refused) as refusal:
        wrong.member(["0"])
    assert refusal.value.reason == "RUN_CLOSED"


def test_trees_are_answered_and_compared(teacher: Teacher) -> None:
    run = teacher.start_trees("boolean-formulas")
    true, false, not_, and_, or_ = map(run.target.symbol, ["true", "false", "not", "and", "or"])
    assert run.member([and_(true(), false()), or_(false(), not_(false()))]) == [False, True]

    pairs = list(product([False, True], repeat=2))
    rules = {(true, ()): True, (false, ()): False, (not_, (True,)): False, (not_, (False,)): True}
    rules |= {(and_, pair): all(pair) for pair in pairs}
    counterexample = run.equivalent(TreeAutomaton(rules, {True}))
    assert counterexample
    assert (counterexample.value.symbol, counterexample.member) == (or_, True)
    assert len(counterexample.value.subtrees()) <= 3
    rules |= {(or_, pair): any(pair) for pair in pairs}
    assert run.equivalent(TreeAutomaton(rules, {True})) is None


def test_deep_and_huge_trees_are_not_unfolded(teacher: Teacher) -> None:
    run = teacher.start_trees("boolean-formulas")
    true, not_, and_ = map(run.target.symbol, ["true", "not", "and"])
    deep = huge = true()
    for _ in range(100_001):
        deep = not_(deep)
    for _ in range(200):
        huge = and_(huge, huge)
    assert run.member([deep, huge]) == [False, True]
    assert repr(huge).endswith("...")
    assert repr(and_(true(), not_(true()))) == "and(true,not(true))"
    assert pickle.loads(pickle.dumps(not_(true()))) is not_(true())


def test_mistakes_are_named_and_free(teacher: Teacher) -> None:
    words, trees = teacher.start_words("tomita-1"), teacher.start_trees("boolean-formulas")
    with pytest.raises(ValueError, match="'2' is not a letter"):
        words.member(["12"])
    with pytest.raises(TypeError, match="list of words"):
        words.member("11")
    with pytest.raises(ValueError, match="takes 1 trees"):
        trees.target.symbol("not")()
    with pytest.raises(ValueError, match="another target"):
        trees.member([Tree(words.target.symbols[0])])
    with pytest.raises(ValueError, match="start_trees"):
        teacher.start_words("copy")
    with pytest.raises(Refused, match="tomita-1"):
        teacher.start_words("tomitta-1")
    assert words.counts.cost == trees.counts.cost == 0


def test_a_spent_budget_can_be_caught(server: Server, teacher: Teacher, tmp_path: Path) -> None:
    (tmp_path / "ones.fta").write_text("symbols: 0 1\naccepting: q\nε -> q\nq,1 -> q\n", encoding="utf-8")
    server.run("target", "add", str(tmp_path / "ones.fta"), "--name", "tight", "--budget", "3")
    run = teacher.start_words("tight")
    run.member(["0", "1"])
    with pytest.raises(BudgetSpent) as spent:
        run.member(["00", "11"])
    assert pickle.loads(pickle.dumps(spent.value)).reason == "BUDGET_SPENT"
    assert (run.target.budget, run.counts.cost, run.finish(ONES)) == (3, 2, True)


def test_a_key_resumes_a_run_for_free(teacher: Teacher) -> None:
    first = teacher.start_words("tomita-4")
    answers = first.member(["000", "01"])
    again = teacher.start_words("tomita-4", key=first.key)
    assert (again.id, again.member(["000", "01"]), again.counts) == (first.id, answers, first.counts)
