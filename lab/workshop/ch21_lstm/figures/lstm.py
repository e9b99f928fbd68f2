"""Figures for the character LSTM."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, GREY, ORANGE, canvas

SHARES = {"new": "New", "distinct": "Distinct", "saurus": "End in -saurus"}


def draw_training(lstm: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=3)
    for index, run in enumerate(lstm["runs"]):
        epochs = range(1, len(run["history"]) + 1)
        for part, colour, style in (("training", GREY, "--"), ("validation", BLUE, "o-")):
            losses = [epoch[part] for epoch in run["history"]]
            label = None if index else f"{part.capitalize()} windows"
            axes.plot(epochs, losses, style, color=colour, markersize=4, label=label)
    axes.set(xlabel="Epoch", ylabel="Loss (nats a character)", xticks=epochs)
    axes.legend()
    return figure


def draw_rules(lstm: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, len(SHARES), height=3.1, sharex=True, sharey=True)
    rules = list(lstm["runs"][0]["rules"])
    places = np.arange(len(rules))
    for axes, (share, title) in zip(panels, SHARES.items(), strict=True):
        for index, (colour, marker) in enumerate(((BLUE, "o"), (ORANGE, "s"))):
            values = [row[share] for row in lstm["runs"][index]["rules"].values()]
            shifted = places + 0.24 * (index - 0.5)
            axes.plot(values, shifted, marker, color=colour, label=f"Seed {index}")
        axes.axvline(
            lstm["real_names"][share], color=GREY, linestyle=":", label="Held-out real names"
        )
        axes.set(title=title, xlabel="Share of names", xlim=(-0.07, 1.07))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    panels[0].set_yticks(places, rules)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
