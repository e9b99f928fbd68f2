"""Figures for temperature."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, INK, ORANGE, canvas


def draw_five(temperature: dict[str, Any]) -> Figure:
    names = [f"“{token}”" for token in temperature["tokens"]]
    rows = temperature["rows"]
    figure, panels = canvas(1, len(rows), sharex=True, sharey=True)
    for axes, row in zip(panels, rows, strict=True):
        axes.barh(names, row["probabilities"], color=BLUE)
        axes.barh("All others", row["rest"], color=ORANGE, edgecolor="white", hatch="///")
        axes.set(title=f"T = {row['temperature']:g}", xlim=(0, 1), xticks=[0, 0.5, 1])
        axes.set_xticklabels(["0", "50", "100"])
        axes.grid(axis="x")
    panels[0].invert_yaxis()
    figure.supxlabel("Probability of being the next token (%)", fontsize=10)
    return figure


def draw_long_shots(temperature: dict[str, Any]) -> Figure:
    rules = temperature["rules"]
    figure, axes = canvas(height=3.5)
    for place, rule in enumerate(rules):
        shares = np.divide(rule["long_shots"], rule["tokens"])
        # Each text has its own height within the row, so that equal shares stay visible.
        heights = place + np.linspace(-0.28, 0.28, len(shares))
        (dots,) = axes.plot(shares, heights, "o", color=BLUE, alpha=0.6, markersize=4)
        axes.axhspan(place - 0.42, place + 0.42, color="#f2f2f2", zorder=0)
        overall = sum(rule["long_shots"]) / sum(rule["tokens"])
        (mark,) = axes.plot(overall, place, "|", color=INK, markersize=22, markeredgewidth=2)
    axes.set_yticks(range(len(rules)), [rule["name"] for rule in rules])
    axes.set_xlabel(f"Share of tokens to which the model gave under {temperature['long_shot']:.1%}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    axes.invert_yaxis()
    figure.legend(
        [dots, mark], ["One text", "All texts together"], ncols=2, loc="outside upper right"
    )
    return figure
