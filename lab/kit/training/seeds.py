"""How much of a trained model's numbers is the luck of its seed."""

from collections.abc import Sequence
from typing import Any

from shelf.recording.plain import plain
from shelf.store.keys import leaves


def spread_over(runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The widest gap between the runs in each of their numbers, under that number's own keys.

    A list is compared place by place, and gives only its widest gap. Text is left out, and so is
    a number that some run lacks.
    """
    if len(runs) < 2:
        raise ValueError(f"a spread needs at least two runs, not {len(runs)}")
    tables = [dict(leaves(plain(run))) for run in runs]
    spread: dict[str, Any] = {}
    for path in tables[0]:
        values: list[Any] = [table.get(path) for table in tables]
        if all(type(value) in (int, float) for value in values):
            *parents, name = (step for step in path if isinstance(step, str))
            record = spread
            for parent in parents:
                record = record.setdefault(parent, {})
            record[name] = max(max(values) - min(values), record.get(name, 0))
    return spread
