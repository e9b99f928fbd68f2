"""Figures for a first run."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, GREY, ORANGE, canvas


def draw_steps(first_run: dict[str, Any]) -> Figure:
    """A staircase: each row is the text so far, and the one token that the model adds to it."""
    tokens, chances = first_run["opening"]["tokens"], first_run["opening"]["probabilities"]
    steps = range(1, len(tokens) + 1)
    figure, (words, bars) = canvas(1, 2, height=3.2, sharey=True, width_ratios=[2.7, 1])
    for step, token in zip(steps, tokens, strict=True):
        so_far = first_run["prompt"] + "".join(tokens[: step - 1])
        read = words.text(0.01, step, so_far, va="center", color=GREY, fontsize=9.5)
        words.annotate(
            token,
            xy=(1, 0.5),
            xycoords=read,
            xytext=(3, 0),
            textcoords="offset points",
            va="center",
            fontsize=9.5,
            bbox={"facecolor": ORANGE, "alpha": 0.35, "linewidth": 0, "pad": 2},
        )
    words.set(xticks=[], yticks=steps, ylabel="Step", xlabel="Text read, and the token added")
    words.spines[["left", "bottom"]].set_visible(False)
    bars.bar_label(bars.barh(steps, chances, color=BLUE), fmt="{:.0%}", padding=3)
    bars.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], xlabel="Probability of that token")
    bars.xaxis.set_major_formatter(PercentFormatter(1))
    bars.invert_yaxis()
    for axes in (words, bars):
        axes.tick_params(axis="y", length=0)
    return figure


def draw_timings(first_run: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=2.4)
    labels = {"load_seconds": "Loading (seconds)", "tokens_per_second": "Writing (tokens a second)"}
    for axes, (key, label) in zip(panels, labels.items(), strict=True):
        runs = first_run[key]["runs"]
        numbers = range(1, len(runs) + 1)
        axes.plot(numbers, runs, "o", color=BLUE)
        axes.axhline(first_run[key]["median"], color=GREY, linestyle="--", label="Median")
        axes.set(xlabel="Run", ylabel=label, xticks=numbers, ylim=(0, 1.25 * max(runs)))
    panels[1].legend(loc="lower right")
    return figure
