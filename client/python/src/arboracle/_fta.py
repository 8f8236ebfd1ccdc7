"""Writing automata in the .fta format."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from ._syntax import write_term
from ._target import Symbol, write_atom

State = TypeVar("State", bound=Hashable)


def save(
    path: str | Path, rules: Mapping[tuple[Symbol, tuple[State, ...]], State], accepting: Iterable[State]
) -> None:
    """States are named q0, q1 and so on, as the rules meet them."""
    if Path(path).suffix != ".fta":
        raise ValueError(f"{path} must end in .fta: `arboracle convert` makes the other formats from that")
    names: dict[State, str] = {}
    lines = []
    for (symbol, children), destination in rules.items():
        *states, reached = (names.setdefault(state, f"q{len(names)}") for state in (*children, destination))
        lines.append(f"{_write_lhs(symbol, states)} -> {reached}\n")
    dimension, wanted = next((symbol.dimension for symbol, _ in rules), 2), set(accepting)
    accepted = "".join(f" {name}" for state, name in names.items() if state in wanted)
    Path(path).write_text(f"dimension: {dimension}\naccepting:{accepted}\n{''.join(lines)}", encoding="utf-8")


def _write_lhs(symbol: Symbol, states: Sequence[str]) -> str:
    if symbol.dimension == 1:
        return ",".join([*states, write_atom(symbol)])

    def describe(state: str | None) -> tuple[str, str, Sequence[str]]:
        return (write_atom(symbol), symbol.shape, states) if state is None else (state, "", ())

    return "".join(write_term(None, symbol.dimension, describe))
