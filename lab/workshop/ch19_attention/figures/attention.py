"""Figures for attention."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.heatmap import labelled_heatmap
from lab.figures.style import BLUE, ORANGE, RED, canvas


def heat(
    axes: Any, title: str, table: Any, words: list[str], *, signed: float = 0, form: str = "{:.2f}"
) -> None:
    """Weights run from 0 to 1. A table with both signs is coloured from -`signed` to `signed`."""
    scale = {"cmap": "PuOr", "vmin": -signed, "vmax": signed} if signed else {"vmin": 0, "vmax": 1}
    labelled_heatmap(axes, table, words, words, form, **scale)
    axes.set(title=title, xlabel="Word that is read", ylabel="Word that reads")


def allowed(table: Any) -> np.ndarray:
    return np.where(np.tri(len(table)), table, np.nan)


def draw_stages(attention: dict[str, Any]) -> Figure:
    run, words = attention["untrained"]["cat"], attention["untrained"]["words"]["cat"]
    figure, ((scores, mask), (weights, outputs)) = canvas(2, 2, height=5.4)
    heat(scores, "1. Scores", run["scores"][0], words, signed=2)
    labelled_heatmap(mask, np.array(run["mask"], float), words, words, "{:.0f}", vmin=0, vmax=3)
    mask.set(title="2. Mask (1 is allowed)", xlabel="Word that is read")
    heat(weights, "3. Weights", allowed(run["weights"][0]), words)
    table = run["outputs"][0]
    labelled_heatmap(
        outputs, table, words, range(len(table[0])), "{:.1f}", cmap="PuOr", vmin=-2, vmax=2
    )
    outputs.set(title="4. Outputs", xlabel="Coordinate")
    return figure


def draw_change(attention: dict[str, Any]) -> Figure:
    layer = attention["untrained"]
    figure, (scores, weights) = canvas(1, 2, height=2.9)
    for axes, stage, reach, form in (
        (scores, "scores", 1.5, "{:.2f}"),
        (weights, "weights", 0.2, "{:.3f}"),
    ):
        change = np.subtract(layer["dog"][stage][0], layer["cat"][stage][0])
        moved = np.where(np.abs(change) > 1e-12, change, np.nan)
        heat(axes, f"Change in {stage}", moved, layer["words"]["dog"], signed=reach, form=form)
        axes.set_facecolor("#e4e4e4")
    return figure


def draw_heads(attention: dict[str, Any]) -> Figure:
    layer = attention["untrained"]
    figure, panels = canvas(2, 2, height=5.2)
    for row, animal in zip(panels, ("cat", "dog"), strict=True):
        for head, axes in enumerate(row):
            weights = allowed(layer[animal]["weights"][head])
            heat(axes, f"Head {head}, {animal}", weights, layer["words"][animal])
    return figure


def draw_model(attention: dict[str, Any]) -> Figure:
    model, words = attention["model"], attention["untrained"]["words"]
    figure, panels = canvas(2, 2, height=5.2)
    for column, (layer, tables) in zip(panels.T, model["first_head"].items(), strict=True):
        for axes, (animal, table) in zip(column, tables.items(), strict=True):
            heat(axes, f"Layer {layer}, head 0, {animal}", allowed(table), words[animal])
    return figure


def draw_layers(attention: dict[str, Any]) -> Figure:
    layers = attention["model"]["layers"]
    figure, axes = canvas(height=2.7)
    axes.plot([row["moved"] for row in layers], "o-", color=BLUE, label="Among all the words")
    others = [row["among_others"] for row in layers]
    axes.plot(others, "s--", color=ORANGE, label="Among the unchanged words")
    axes.set(xlabel="Layer", ylabel="Share of weight that moved")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(ncols=2, loc="upper center")
    return figure


def draw_blocking(attention: dict[str, Any]) -> Figure:
    blocking = attention["model"]["blocking"]
    figure, axes = canvas(height=3.2)
    weights, effects = ([head[key] for head in blocking["heads"]] for key in ("weight", "effect"))
    axes.plot(weights, effects, "o", color=BLUE, markersize=4, alpha=0.6)
    for head in blocking["brightest"][:2]:
        label, place = (
            f"Layer {head['layer']}, head {head['head']}",
            (head["weight"], head["effect"]),
        )
        axes.plot(*place, "D", color=RED)
        axes.annotate(label, place, (-8, 0), textcoords="offset points", ha="right", va="center")
    axes.set(
        xlabel="Weight that the head gives to “cat” from “mat”",
        ylabel="Next-token probability moved\nby blocking that one cell",
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    return figure
