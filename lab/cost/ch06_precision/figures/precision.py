"""The figure for answers that flip."""

from typing import Any

from matplotlib.figure import Figure

from lab.figures.style import GREY, RED, canvas

SHOWN = {"batch": "No batching", "fp16": "FP16", "bf16": "BF16"}


def draw_flips(precision: dict[str, Any]) -> Figure:
    leads = precision["leads"]
    figure, axes = canvas(height=3)
    for row, name in enumerate(SHOWN):
        answers = precision["comparisons"][name]["answers"]
        # Each question keeps its own height, so that the dots do not hide each other.
        heights = [row + (index % 15 - 7) / 28 for index in range(len(leads))]
        flipped = [[values[index] for index in answers["flipped"]] for values in (leads, heights)]
        axes.plot(leads, heights, ".", color=GREY, alpha=0.45, label="Same answer")
        axes.plot(*flipped, "X", color=RED, markersize=7, label="Answer flipped")
        axes.vlines(answers["largest_move"], row - 0.4, row + 0.4, "black", label="Largest move")
    axes.set_yticks(range(len(SHOWN)), SHOWN.values())
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.set_xlabel("Lead of the chosen option over the next (log-probability; log scale)")
    axes.invert_yaxis()
    handles, names = axes.get_legend_handles_labels()
    figure.legend(handles[:3], names[:3], loc="outside upper center", ncols=3)
    return figure
