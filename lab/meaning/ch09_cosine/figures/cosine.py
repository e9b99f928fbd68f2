"""Figures for the chapter on cosine similarity."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Arc

from lab.figures.heatmap import labelled_heatmap
from lab.figures.style import BLUE, GREY, INK, ORANGE, RED, canvas

# Each change, and whether it keeps the sentence's meaning.
CHANGES = {
    "really": ("Add “really”", True),
    "not": ("Add “not”", False),
    "synonym": ("Swap in a synonym", True),
    "antonym": ("Swap in an opposite", False),
    "paraphrase": ("Change every word", True),
}


def draw_angles(cosine: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 3, height=2.7)
    cosines = cosine["models"]["embedder"]["cosines"][0]
    kinds = [sentence["kind"] for sentence in cosine["sentences"]]
    for axes, kind in zip(panels, ["negation", "paraphrase", "unrelated"], strict=True):
        index = kinds.index(kind)
        angle = np.arccos(cosines[index])
        for tip, colour in [((1, 0), BLUE), ((np.cos(angle), np.sin(angle)), RED)]:
            arrow = {"arrowstyle": "-|>", "color": colour, "lw": 2, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tip, (0, 0), arrowprops=arrow)
        axes.add_patch(Arc((0, 0), 0.5, 0.5, theta2=np.degrees(angle), color=INK))
        middle = 0.42 * np.exp(0.5j * angle)
        axes.text(middle.real, middle.imag, f"{np.degrees(angle):.0f}°", ha="center", va="center")
        sentence = textwrap.fill(cosine["sentences"][index]["text"], 22)
        axes.set_title(f"{sentence}\ncosine {cosines[index]:.2f}".replace(" -", " −"), size=9)
        axes.text(0.5, -0.15, cosine["sentences"][0]["text"], ha="center", size=9)
        axes.set(xlim=(-0.3, 1.3), ylim=(-0.2, 1.05), aspect="equal")
        axes.axis("off")
    return figure


def draw_grid(cosine: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=4)
    cosines = cosine["models"]["embedder"]["cosines"]
    texts = [sentence["text"] for sentence in cosine["sentences"]]
    kinds = [sentence["kind"] for sentence in cosine["sentences"]]
    labelled_heatmap(axes, cosines, texts, kinds, "{:z.2f}", cmap="RdBu", vmin=-1, vmax=1)
    axes.set_xticklabels(kinds, rotation=40, ha="right")
    figure.colorbar(axes.collections[0], label="Cosine", shrink=0.8)
    return figure


def draw_changes(cosine: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=3.8, sharex=True, sharey=True)
    for axes, model in zip(panels, cosine["models"].values(), strict=True):
        for row, (kind, (_, keeps)) in enumerate(CHANGES.items()):
            change = model["changes"][kind]
            _strip(axes, row, change["values"], BLUE if keeps else ORANGE, "o" if keeps else "^")
            axes.plot([change["low"], change["high"]], [row + 0.33] * 2, color=INK, lw=1.5)
            axes.plot(change["mean"], row + 0.33, "|", color=INK)
        _strip(axes, len(CHANGES), model["unrelated"]["values"], GREY, ".")
        axes.set(title=model["name"], xlabel="Cosine with the original")
        axes.grid(axis="x")
    labels = [label for label, _ in CHANGES.values()] + ["Another sentence"]
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].invert_yaxis()
    names = ["Keeps the meaning", "Reverses it", "Mean and 95% interval"]
    handles = [*panels[0].collections[:2], panels[0].lines[0]]
    figure.legend(handles, names, loc="outside lower center", ncols=3)
    return figure


def _strip(axes: Any, row: int, values: list[float], colour: str, marker: str) -> None:
    heights = row + np.linspace(-0.18, 0.18, len(values))
    axes.scatter(values, heights, color=colour, marker=marker, s=14, alpha=0.75, linewidths=0)
