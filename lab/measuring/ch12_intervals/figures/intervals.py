from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.score_plots import legend_above, percent_axis
from lab.figures.style import BLUE, INK, RED, SIZE_COLOURS, canvas


def draw_short_tests(intervals: dict[str, Any]) -> Figure:
    figure, axes = canvas()
    tests, whole = intervals["short_tests"]["small"], intervals["arc"]["small"]
    right, low, high = (np.array(tests[key]) for key in ("right", "low", "high"))
    scores, numbers = right * len(right) / whole["size"], np.arange(1, len(right) + 1)
    held = (low <= whole["accuracy"]) & (whole["accuracy"] <= high)
    for which, style, colour, label in (
        (held, "o", BLUE, "holds it"),
        (~held, "X", RED, "misses it"),
    ):
        reach = [(scores - low)[which], (high - scores)[which]]
        axes.errorbar(
            numbers[which],
            scores[which],
            reach,
            fmt=style,
            color=colour,
            label=label,
            markersize=4 if style == "o" else 7,
            linewidth=1,
        )
    axes.axhline(whole["accuracy"], color=INK, linestyle="dashed", label="score on all questions")
    axes.set(xlabel="Test of twenty questions", ylabel="Accuracy, with 95% Wilson interval")
    percent_axis(axes)
    legend_above(figure, axes)
    return figure


def draw_coverage(intervals: dict[str, Any]) -> Figure:
    figure, panels = canvas(2, 4, height=4.2, sharex=True, sharey=True)
    coverage = intervals["coverage"]
    for row, (length, bank) in zip(panels, [("short", "statistics"), ("long", "arc")], strict=True):
        for axes, method in zip(row, coverage[length].values(), strict=True):
            axes.plot(coverage["truths"], method["curve"], linewidth=1)
            axes.axhline(0.95, color=RED, linestyle="dashed", linewidth=1)
            axes.set_title(f"{method['name']}\nn = {intervals[bank]['small']['size']:,}")
            axes.set_xticks([0.1, 0.5, 0.9])
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            percent_axis(axes, bottom=0.6)
    figure.supxlabel("True accuracy", fontsize=10)
    figure.supylabel("Share of intervals that hold the truth", fontsize=10)
    return figure


def draw_narrowing(intervals: dict[str, Any]) -> Figure:
    figure, axes = canvas()
    running = intervals["running"]
    sizes = np.array(running["sizes"])
    for (role, colour), dashes in zip(SIZE_COLOURS.items(), ["-", "--", "-."], strict=True):
        model = running[role]
        axes.fill_between(sizes, model["low"], model["high"], color=colour, alpha=0.2, linewidth=0)
        axes.plot(sizes, model["right"] / sizes, dashes, color=colour, label=f"{role} model")
    axes.set(xlabel="Questions so far", ylabel="Accuracy, with 95% Wilson interval")
    axes.set_xlim(0, sizes[-1])
    percent_axis(axes)
    legend_above(figure, axes)
    return figure
