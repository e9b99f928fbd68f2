"""P-values adjusted for having made many tests, in the order in which they were given.

Calling each adjusted value of alpha or less a finding keeps the chance of any false one to alpha.
"""

from collections.abc import Sequence


def bonferroni(p_values: Sequence[float]) -> list[float]:
    """Each p-value times the number of tests."""
    _require_probabilities(p_values)
    return [min(1.0, p * len(p_values)) for p in p_values]


def holm(p_values: Sequence[float]) -> list[float]:
    """The smallest p-value times m, the next times m - 1, and so on, never falling."""
    _require_probabilities(p_values)
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[index] * (len(p_values) - rank))
        adjusted[index] = min(1.0, highest)
    return adjusted


def _require_probabilities(p_values: Sequence[float]) -> None:
    for p in p_values:
        if not 0 <= p <= 1:
            raise ValueError(f"a p-value lies between 0 and 1, and {p} does not")
