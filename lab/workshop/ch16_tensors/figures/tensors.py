"""Figures for tensors and gradients."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lab.figures.style import BLUE, INK, ORANGE, RED, canvas

# Each node's label and place, and the local slope of each step from one node to the next.
NODES = {
    "w": ("w", 0, 0),
    "product": ("u = w x", 1, 0),
    "prediction": ("z = u + b", 2, 0),
    "error": ("r = z − y", 3, 0),
    "loss": ("L = r²", 4, 0),
    "b": ("b", 2, 1),
}
STEPS = [
    ("w", "product", "× x"),
    ("product", "prediction", "× 1"),
    ("prediction", "error", "× 1"),
    ("error", "loss", "× 2r"),
    ("b", "prediction", "× 1"),
]


def draw_draws(tensors: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 3, height=2.5)
    for axes, (name, drawn) in zip(panels, tensors["draws"].items(), strict=True):
        edges = np.array(drawn["edges"])
        axes.bar(edges[:-1], drawn["counts"], np.diff(edges) * 0.9, align="edge", color=BLUE)
        axes.set(title=name.capitalize(), xlabel="Value drawn")
    panels[0].set_ylabel("Number of draws")
    return figure


def draw_passes(tensors: dict[str, Any]) -> Figure:
    values, slopes = tensors["passes"]["forward"], tensors["passes"]["reverse"] | {"loss": 1}
    figure, (forward, reverse) = canvas(2, 1, height=4.2)
    for axes, colour, lead, numbers in (
        (forward, BLUE, "", values),
        (reverse, RED, "slope ", slopes),
    ):
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour}
        boxes = {}
        for name, (label, x, y) in NODES.items():
            text = f"{label}\n{lead}{numbers[name]:g}".replace("-", "−")
            boxes[name] = axes.text(x, y, text, ha="center", va="center", bbox=box)
        for source, target, local in STEPS:
            tail, head = (source, target) if axes is forward else (target, source)
            arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 1, "shrinkB": 1}
            arrow |= {
                "patchA": boxes[tail].get_bbox_patch(),
                "patchB": boxes[head].get_bbox_patch(),
            }
            axes.annotate("", NODES[head][1:], NODES[tail][1:], arrowprops=arrow, zorder=4)
            if axes is reverse:
                x, y = np.mean([NODES[source][1:], NODES[target][1:]], axis=0)
                axes.text(*((x + 0.15, y - 0.05) if y else (x, 0.1)), local, ha="center", color=INK)
        axes.set(xlim=(-0.4, 4.4), ylim=(-0.4, 1.35))
        axes.axis("off")
    given = f"x = {values['x']:g} and y = {values['y']:g}"
    forward.set_title(f"Forward: compute each value, with {given}", loc="left")
    reverse.set_title("Reverse: multiply by each step's slope", loc="left")
    return figure


def draw_nudges(tensors: dict[str, Any]) -> Figure:
    rows = tensors["nudges"]
    figure, axes = canvas(height=3)
    for name, colour, style in (("float32", ORANGE, "s-"), ("float64", BLUE, "o--")):
        errors = [row[name]["error"] for row in rows]
        axes.loglog([row["nudge"] for row in rows], errors, style, color=colour, label=name)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.set(xlabel="Size of the nudge (smaller to the right)", ylabel="Error in the slope")
    axes.invert_xaxis()
    axes.legend()
    return figure
