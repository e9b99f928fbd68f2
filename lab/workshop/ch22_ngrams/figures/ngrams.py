"""Figures for counting n-grams."""

from math import exp
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, GREY, ORANGE, canvas

CORPORA = {"prose": ("Novel", BLUE, "o"), "tweets": ("Tweets", ORANGE, "s")}
RIVALS = {"add_one": "Trigram, add one", "add_alpha": "Trigram, add α", "unigram": "No history"}


def draw_smoothing(ngrams: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=2.7, sharey=True)
    for axes, (key, (title, colour, _)) in zip(panels, CORPORA.items(), strict=True):
        corpus = ngrams["corpora"][key]
        best = corpus["test"]["kneser_ney"]
        for rule, label in RIVALS.items():
            value, gap = corpus["test"][rule], corpus["gaps"][rule]
            reach = [[value - best * exp(gap["low"])], [best * exp(gap["high"]) - value]]
            shade = GREY if rule == "unigram" else colour
            bars = axes.barh(label, value, xerr=reach, color=shade, capsize=3)
            axes.bar_label(bars, fmt="{:,.0f}", padding=4)
        axes.bar_label(
            axes.barh("Trigram, Kneser–Ney", best, color=colour), fmt="{:.0f}", padding=4
        )
        axes.set(title=title, xlabel="Test perplexity (lower is better)")
        axes.margins(x=0.2)
    panels[0].invert_yaxis()
    return figure


def draw_orders(ngrams: dict[str, Any]) -> Figure:
    figure, (unseen, perplexity) = canvas(1, 2, height=3)
    for key, (title, colour, marker) in CORPORA.items():
        rows = ngrams["corpora"][key]["orders"]
        lengths = [row["order"] - 1 for row in rows]
        for axes, field in ((unseen, "unseen"), (perplexity, "perplexity")):
            axes.plot(
                lengths, [row[field] for row in rows], marker=marker, color=colour, label=title
            )
            axes.set(xlabel="Tokens of history", xticks=lengths)
    unseen.set(ylabel="Validation n-grams never seen", ylim=(-0.03, 1))
    unseen.yaxis.set_major_formatter(PercentFormatter(1))
    perplexity.set(ylabel="Validation perplexity, Kneser–Ney", ylim=(0, None))
    unseen.legend()
    return figure
