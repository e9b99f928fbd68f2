"""Figures for the chapter on retrieval."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, INK, ORANGE, canvas

SCORERS = {
    "sections": "First embedder",
    "second_embedder": "Second embedder",
    "bm25": "BM25",
    "reranked": "Reranker",
}
SMALLEST_GAP = 1e-5


def draw_runs(retrieval_scores: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=3.3, sharey=True)
    runs = list(retrieval_scores["runs"].values())
    for axes, key, label in zip(panels, ["hit_rate", "mrr"], ["Hits at one", "MRR"], strict=True):
        for row, run in enumerate(runs):
            axes.plot([run[key]["low"], run[key]["high"]], [row, row], color=BLUE)
            axes.plot(run[key]["mean"], row, "o", color=BLUE)
        axes.axvline(runs[0][key]["mean"], color=INK, linestyle=":", linewidth=1)
        axes.set(xlabel=f"{label}, with 95% interval", xlim=(0, 1))
        axes.grid(axis="x")
    panels[0].xaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_yticks(range(len(runs)), [run["label"] for run in runs])
    panels[0].invert_yaxis()
    return figure


def draw_gaps(retrieval: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=3.3)
    runs = [retrieval["runs"][name] for name in SCORERS]
    for row, run in enumerate(runs):
        for hit, shift, colour, marker in [(True, -0.15, BLUE, "o"), (False, 0.15, ORANGE, "x")]:
            scores = np.array([q["scores"] for q in run["questions"] if (q["rank"] == 1) == hit])
            # A tie has no place on a logarithmic axis, so it is drawn at the left edge.
            gaps = np.maximum(scores[:, 0] - scores[:, 1], SMALLEST_GAP)
            axes.scatter(gaps, np.full(len(gaps), row + shift), s=18, color=colour, marker=marker)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda value, _: np.format_float_positional(value, 5, trim="-"))
    axes.set_xlabel("First score minus second, in each system's own units")
    axes.set_yticks(range(len(runs)), list(SCORERS.values()))
    axes.invert_yaxis()
    axes.grid(axis="x")
    figure.legend(axes.collections[:2], ["Hit", "Miss"], loc="outside upper right", ncols=2)
    return figure
