"""Figures for logistic regression on SST-2."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.heatmap import labelled_heatmap
from lab.figures.style import BLUE, GREEN, GREY, ORANGE, canvas

METHODS = {"subgradient": (ORANGE, "s--"), "proximal": (BLUE, "o-")}


def draw_grid(sentiment: dict[str, Any]) -> Figure:
    cells = sentiment["grid"]
    rates, batches = (sorted({cell[key] for cell in cells}) for key in ("rate", "batch"))
    figure, panels = canvas(2, 2, height=4.6, sharex=True, sharey=True)
    for row, name in zip(panels, ("loss", "accuracy"), strict=True):
        tables = {
            split: np.reshape([cell[f"{split}_{name}"]["mean"] for cell in cells], (len(rates), -1))
            for split in ("train", "validation")
        }
        both = list(tables.values())
        form, colours = ("{:.3f}", "Blues_r") if name == "loss" else ("{:.1%}", "Blues")
        scale = {"vmin": np.min(both), "vmax": np.max(both), "cmap": colours}
        for axes, title, table in zip(row, ("Training", "Validation"), both, strict=True):
            labelled_heatmap(axes, table, [f"{rate:g}" for rate in rates], batches, form, **scale)
            axes.set(title=f"{title} {name}", xlabel="Batch size", ylabel="Learning rate")
            axes.label_outer()
    return figure


def draw_epochs(sentiment: dict[str, Any]) -> Figure:
    epochs = sentiment["chosen"]["epochs"]
    figure, panels = canvas(1, 2, height=2.7)
    for axes, name in zip(panels, ("loss", "accuracy"), strict=True):
        axes.plot([epoch["train"][name] for epoch in epochs], "--", color=ORANGE, label="Training")
        axes.plot([epoch["validation"][name] for epoch in epochs], color=BLUE, label="Validation")
        axes.set(xlabel="Epoch", xticks=range(0, len(epochs), 5))
    panels[0].set_ylabel("Loss (nats a sentence)")
    panels[0].legend()
    panels[1].set_ylabel("Accuracy")
    panels[1].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def draw_histories(sentiment: dict[str, Any]) -> Figure:
    shown = sentiment["penalties"]
    figure, panels = canvas(len(shown), 2, height=6.4, sharex=True, sharey="row")
    for column, method in zip(panels.T, METHODS, strict=True):
        for axes, penalty in zip(column, shown, strict=True):
            watched = penalty[method]["watched"].items()
            for (word, weights), colour in zip(watched, (ORANGE, BLUE, GREEN), strict=True):
                axes.plot(weights, color=colour, linewidth=0.8, label=word)
            axes.tick_params(labelsize=8)
        column[0].set_title(method.capitalize())
        column[-1].set_xlabel("Batch")
    for axes, penalty in zip(panels[:, 0], shown, strict=True):
        axes.set_ylabel(f"Weight at\nλ = {penalty['l1']:g}")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def draw_penalties(sentiment: dict[str, Any]) -> Figure:
    rows = sentiment["penalties"]
    labels = [f"{row['l1']:g}" for row in rows]
    figure, (alive, accuracy) = canvas(1, 2, height=2.9)
    for axes, key in ((alive, "alive"), (accuracy, "validation_accuracy")):
        for method, (colour, style) in METHODS.items():
            mean, low, high = (
                np.array([row[method][key][end] for row in rows]) for end in ("mean", "low", "high")
            )
            bars = np.abs([mean - low, high - mean])
            axes.errorbar(labels, mean, bars, fmt=style, color=colour, capsize=3, label=method)
        axes.set_xlabel("Penalty λ")
        axes.grid(axis="y")
    alive.set(yscale="log", ylabel="Weights still alive")
    alive.yaxis.set_major_formatter("{x:,.0f}")
    alive.legend()
    accuracy.axhline(0.5, color=GREY, linewidth=1)
    accuracy.set_ylabel("Validation accuracy")
    accuracy.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
