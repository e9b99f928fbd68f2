"""Figures for the four optimizers."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lab.figures.style import BLUE, GREEN, INK, ORANGE, PURPLE, canvas

LOOKS = {
    "GD": (BLUE, "o"),
    "Momentum": (ORANGE, "s"),
    "AdaGrad": (GREEN, "^"),
    "Adam": (PURPLE, "D"),
}
ROWS = {"same": "One rate for all", "tuned": "Each at its best rate"}


def paths_and_losses(descent: dict[str, Any], name: str, levels: list[float]) -> tuple[Figure, Any]:
    """Both rows share their axes, so that a path or a curve can be compared across them."""
    surface, (xs, ys) = descent[name], descent["map"].values()
    figure, panels = canvas(2, 2, height=5.6, sharex="col", sharey="col")
    for (ground, curves), (kind, title) in zip(panels, ROWS.items(), strict=True):
        ground.contour(
            xs, ys, surface["heights"], levels, colors="#c8c8c8", linewidths=0.7, linestyles="-"
        )
        for rule, (colour, marker) in LOOKS.items():
            run = surface["rules"][rule][kind]
            look = {"color": colour, "marker": marker, "linewidth": 1.2, "markevery": [-1]}
            ground.plot(*np.transpose(run["points"]), **look)
            look |= {"markevery": 25, "markersize": 4}
            curves.plot(run["losses"], label=f"{rule}, η = {run['rate']:g}", **look)
        ground.plot(*run["points"][0], "x", color=INK)
        ground.set(title=title, xlabel="x", ylabel="y")
        curves.set(xlabel="Step", ylabel="Loss")
        curves.legend(fontsize=8, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure, panels[0, 1]


def draw_bowl(descent: dict[str, Any]) -> Figure:
    figure, curves = paths_and_losses(descent, "bowl", [0.25, 1, 2, 4, 7, 10, 13, 17])
    curves.set(yscale="log", ylim=(1e-8, 100))
    curves.yaxis.set_major_formatter("{x:g}")
    return figure


def draw_camel(descent: dict[str, Any]) -> Figure:
    return paths_and_losses(descent, "camel", [-0.8, -0.1, 0.5, 1.2, 2.2, 3, 6, 12, 24])[0]
