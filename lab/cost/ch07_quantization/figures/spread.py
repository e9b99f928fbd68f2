"""How a repeated measurement is drawn."""

from typing import Any

from lab.figures.style import INK


def bar_with_range(axes: Any, label: str, runs: dict[str, float], colour: str) -> None:
    """A bar to the median, and whiskers to the lowest and highest run."""
    reach = [[runs["median"] - runs["low"]], [runs["high"] - runs["median"]]]
    axes.barh(label, runs["median"], xerr=reach, color=colour, ecolor=INK, capsize=3)
