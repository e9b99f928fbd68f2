"""Figures for softmax."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, GREY, SIZE_COLOURS, canvas

WAYS = {"raw": "Raw text", "chat": "Chat template", "begun": "Template, reply begun"}


def draw_top_eight(softmax: dict[str, Any]) -> Figure:
    top = softmax["top"]
    names = [f"“{row['token']}”" for row in top]
    rest = 1 - sum(row["probability"] for row in top)
    figure, (before, after) = canvas(1, 2, sharey=True)
    # Dots and not bars: a logit's distance from zero means nothing.
    before.plot([row["logit"] for row in top], names, "o", color=GREY)
    for name, row in zip(names, top, strict=True):
        label = f"{row['logit']:.1f}"
        before.annotate(
            label, (row["logit"], name), (7, 0), textcoords="offset points", va="center"
        )
    chances = after.barh(names, [row["probability"] for row in top], color=BLUE)
    others = f"All {softmax['vocabulary'] - len(top):,} others"
    remainder = after.barh(others, rest, color="white", edgecolor=BLUE, hatch="///")
    for bars in (chances, remainder):
        after.bar_label(bars, fmt="{:.1%}", padding=3)
    before.set(title="Before softmax", xlabel="Logit")
    after.set(title="After softmax", xlabel="Probability")
    after.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes in (before, after):
        axes.margins(x=0.18)
    before.invert_yaxis()
    return figure


def draw_three_ways(softmax: dict[str, Any]) -> Figure:
    models = softmax["models"]
    names = [role.capitalize() for role in models]
    colours = [SIZE_COLOURS[role] for role in models]
    figure, panels = canvas(1, len(WAYS), height=2.9, sharey=True)
    for axes, (way, title) in zip(panels, WAYS.items(), strict=True):
        chances = [model[way]["answer_probability"] for model in models.values()]
        axes.bar_label(axes.bar(names, chances, color=colours), fmt="{:.1%}", padding=2)
        axes.set(title=title, xlabel="Model")
    panels[0].set(ylim=(0, 1.1), ylabel="Probability that Paris is next")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    return figure
