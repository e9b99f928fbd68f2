from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lab.figures.score_plots import legend_above, percent_axis
from lab.figures.style import BLUE, GREY, INK, PURPLE, RED, SKY, canvas


def draw_short_tests(pairing: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=3)
    tests = pairing["short_tests"]["medium_small"]
    leads, significant = np.array(tests["leads"]), np.array(tests["significant"])
    heights = np.array([(leads[: index + 1] == lead).sum() for index, lead in enumerate(leads)])
    axes.plot(leads[~significant], heights[~significant], "o", color=GREY, label="not significant")
    if significant.any():
        axes.plot(leads[significant], heights[significant], "D", color=RED, label="significant")
    axes.axvline(leads.mean(), color=INK, linestyle="dashed", linewidth=1, label="average lead")
    axes.set_xticks(range(leads.min(), leads.max() + 1))
    axes.yaxis.get_major_locator().set_params(integer=True)
    axes.set_xlabel("Medium model's right answers minus small model's, in a test of twenty")
    axes.set_ylabel("Tests")
    legend_above(figure, axes)
    return figure


def draw_power(pairing: dict[str, Any]) -> Figure:
    figure, axes = canvas()
    styles = zip([BLUE, PURPLE, SKY], ["o-", "s-", "^-"], strict=True)
    for (pair, power), (colour, style) in zip(pairing["power"].items(), styles, strict=True):
        measured = pairing["arc"][pair]
        label = f"{measured['name']} ({100 * measured['gap']:.1f} points)"
        axes.plot(
            pairing["power_sizes"],
            power["curve"],
            style,
            color=colour,
            label=label,
            markersize=4,
            clip_on=False,
        )
    axes.axhline(0.8, color=INK, linestyle="dashed", linewidth=1)
    axes.set_xscale("log")
    ticks = [10, 20, 50, 100, 200, 500, 1000]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set(xlabel="Questions (logarithmic scale)", ylabel="Exact power at the 5% level")
    percent_axis(axes)
    figure.legend(loc="outside upper center", ncols=3, fontsize=8.5, columnspacing=1)
    return figure
