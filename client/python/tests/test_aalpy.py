import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from aalpy.learning_algs.deterministic.KV import run_KV
from aalpy.learning_algs.deterministic.LSharp import run_Lsharp
from aalpy.learning_algs.deterministic.LStar import run_Lstar
from aalpy.oracles.WMethodEqOracle import WMethodEqOracle
from aalpy.utils.AutomatonGenerators import generate_random_dfa
from aalpy.utils.FileHandler import save_automaton_to_file
from reference import LocalOracle, LocalSUL
from server import Server

from arboracle import BudgetSpent, Teacher
from arboracle.aalpy import RunOracle, RunSUL, from_aalpy

Learner = Callable[..., Any]


@pytest.fixture(scope="module")
def target(server: Server, tmp_path_factory: pytest.TempPathFactory) -> Any:
    """A random DFA, which the server has from AALpy's own DOT file as `random` and `random-tight`."""
    random.seed(1)
    dfa = generate_random_dfa(40, ["a", "b", "c"], num_accepting_states=15)
    path: Path = tmp_path_factory.mktemp("aalpy") / "random.dot"
    save_automaton_to_file(dfa, str(path.with_suffix("")))
    server.run("target", "add", str(path), "--name", "random")
    server.run("target", "add", str(path), "--name", "random-tight", "--budget", "50")
    return dfa


@pytest.mark.parametrize("cache", [True, False])
@pytest.mark.parametrize("learner", [run_KV, run_Lstar])
def test_a_learner_pays_for_the_distinct_words_that_it_asks(
    teacher: Teacher, target: object, learner: Learner, cache: bool
) -> None:
    run = teacher.start_words("random")
    letters, sul = list(run.letters), RunSUL(run)
    learned = learner(letters, sul, RunOracle(run), "dfa", cache_and_non_det_check=cache, print_level=0)
    assert all(type(state.is_accepting) is bool for state in learned.states)

    local = LocalSUL(target)
    oracle = LocalOracle(letters, local)
    assert oracle.find_cex(learned) is None
    learner(letters, local, oracle, "dfa", cache_and_non_det_check=False, print_level=0)
    assert run.counts.eq == len(oracle.counterexamples) + 1
    assert len(local.words - set(oracle.counterexamples)) <= run.counts.mq <= len(local.words)


@pytest.mark.usefixtures("target")
def test_a_table_is_filled_in_batches(teacher: Teacher) -> None:
    run = teacher.start_words("random")
    run_Lstar(list(run.letters), RunSUL(run), RunOracle(run), "dfa", print_level=0)
    assert 5 * run.counts.requests < run.counts.mq


class OneByOne(RunSUL):
    """KV's sifting is not batched for a subclass."""


@pytest.mark.usefixtures("target")
@pytest.mark.parametrize("processing", ["rs", "linear_fwd", "exponential_bwd"])
def test_kv_asks_the_same_words_in_fewer_requests(teacher: Teacher, processing: str) -> None:
    batched, single = teacher.start_words("random"), teacher.start_words("random")
    for run, sul in [(batched, RunSUL), (single, OneByOne)]:
        run_KV(list(run.letters), sul(run), RunOracle(run), "dfa", cex_processing=processing, print_level=0)
    assert (batched._known, batched.counts.cost) == (single._known, single.counts.cost)
    assert 2 * batched.counts.requests < single.counts.requests


@pytest.mark.parametrize("learner", [run_KV, run_Lstar, run_Lsharp])
def test_letters_may_be_integers(teacher: Teacher, learner: Learner) -> None:
    run = teacher.start_words("tomita-3")
    sul = RunSUL(run)
    learned = learner([0, 1], sul, WMethodEqOracle([0, 1], sul, 6), "dfa", print_level=0)
    assert run.finish(from_aalpy(learned))


@pytest.mark.usefixtures("target")
def test_a_spent_budget_leaves_the_learner(teacher: Teacher) -> None:
    run = teacher.start_words("random-tight")
    with pytest.raises(BudgetSpent):
        run_KV(list(run.letters), RunSUL(run), RunOracle(run), "dfa", print_level=0)
    assert run.counts.cost == 50
