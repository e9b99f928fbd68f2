"""Figures for the news classifier."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.heatmap import labelled_heatmap
from lab.figures.style import BLUE, GREY, INK, ORANGE, canvas

METHODS = {"cbow": ("CBOW", ORANGE, "s"), "skipgram": ("Skip-gram", BLUE, "o")}


def draw_grid(news_classifier: dict[str, Any]) -> Figure:
    grid = news_classifier["grid"]
    widths = sorted({row["width"] for row in grid})
    figure, panels = canvas(1, len(widths), height=3, sharey=True)
    for axes, width in zip(panels, widths, strict=True):
        for method, (label, colour, marker) in METHODS.items():
            rows = [row for row in grid if (row["method"], row["width"]) == (method, width)]
            depths, scores, lows, highs = (
                np.array([row[field] for row in rows])
                for field in ("depth", "accuracy", "low", "high")
            )
            reach = [scores - lows, highs - scores]
            axes.errorbar(depths, scores, reach, fmt=marker, color=colour, capsize=3, label=label)
        axes.set(title=f"Width {width}", xlabel="Hidden layers", xticks=depths)
        axes.margins(x=0.2)
        axes.grid(axis="y")
    panels[0].set_ylabel("Validation accuracy")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def draw_outcome(news_classifier: dict[str, Any]) -> Figure:
    figure, (curves, table) = canvas(1, 2, height=3.2, width_ratios=[1, 1.1])
    history = news_classifier["chosen"]["history"]
    epochs = range(1, len(history) + 1)
    for part, colour, style in (("training", GREY, "--"), ("validation", BLUE, "-")):
        losses = [epoch[part] for epoch in history]
        curves.plot(epochs, losses, style, color=colour, label=part.capitalize())
    curves.set(title="Training", xlabel="Epoch", ylabel="Loss (nats an article)")
    curves.set_xticks(epochs[4::5])
    curves.legend()
    counts, topics = news_classifier["test"]["confusion"], news_classifier["topics"]
    labelled_heatmap(table, counts, topics, topics, form="{:,}")
    table.tick_params(labelsize=8.5)
    table.set(title="Test articles", xlabel="Predicted topic", ylabel="True topic")
    return figure


def draw_attribution(news_classifier: dict[str, Any]) -> Figure:
    errors = news_classifier["errors"]
    figure, panels = canvas(1, len(errors), height=3.1)
    for axes, error in zip(panels, errors, strict=True):
        rows = error["falls"][:5] + error["falls"][-3:]
        falls = [100 * row["fall"] for row in rows]
        axes.barh(range(len(rows)), falls, color=[BLUE if fall > 0 else ORANGE for fall in falls])
        axes.set_yticks(range(len(rows)), [row["token"] for row in rows])
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_title(f"Called {error['predicted']},\nfiled as {error['label']}")
        axes.invert_yaxis()
    label = "Fall in the predicted topic's probability when the token is removed (points)"
    figure.supxlabel(label, fontsize=10)
    return figure
