"""Figures for timing."""

from typing import Any

from matplotlib.figure import Figure

from lab.figures.style import BLUE, GREY, ORANGE, canvas


def draw_calls(stopwatch: dict[str, Any]) -> Figure:
    times = stopwatch["milliseconds"]
    early, later = times["warm_up"], times["both"]["runs"]
    calls = range(1, len(early) + len(later) + 1)
    figure, axes = canvas(height=2.8)
    axes.plot(calls[: len(early)], early, "s", color=ORANGE, label="Warm-up")
    axes.plot(calls[len(early) :], later, "o", color=BLUE, markersize=4, label="Kept")
    axes.axhline(times["both"]["median"], color=GREY, linewidth=1, label="Median of those kept")
    axes.set(xlabel="Call number", ylabel="Milliseconds for both passes", ylim=(0, None))
    axes.legend()
    return figure
