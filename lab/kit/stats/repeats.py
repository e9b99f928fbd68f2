"""Repeated measurements of one quantity."""

from collections.abc import Sequence
from statistics import median
from typing import Any


def summarise(runs: Sequence[float]) -> dict[str, Any]:
    """The median, which one interrupted run cannot drag, and the range."""
    return {"median": median(runs), "low": min(runs), "high": max(runs), "runs": runs}
