"""Figures for parameters."""

from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from lab.figures.style import BLUE, GREEN, INK, ORANGE, RED, SKY, canvas

PARTS = {"table": ("Table", ORANGE), "attention": ("Attention", SKY), "mlp": ("MLP", GREEN)}


def draw_layer(parameters: dict[str, Any]) -> Figure:
    """One layer's matrices to scale, each as wide as its inputs and as tall as its outputs."""
    config = parameters["models"]["small"]["config"]
    d, kv, f = config["width"], config["kv_width"], config["mlp_width"]
    gap = d / 8
    step = d + gap
    mlp_left = 2 * step + 2 * gap
    blocks = [  # Name, left, top, inputs, outputs, colour.
        ("Query", 0, 0, d, d, SKY),
        ("Key", step, 0, d, kv, SKY),
        ("Output", 0, step, d, d, SKY),
        ("Value", step, step, d, kv, SKY),
        ("Gate", mlp_left, 0, d, f, GREEN),
        ("Up", mlp_left + step, 0, d, f, GREEN),
        ("Down", mlp_left + 2 * step, 0, f, d, GREEN),
    ]
    figure, axes = canvas(height=2.9)
    for name, left, top, inputs, outputs, colour in blocks:
        axes.add_patch(Rectangle((left, top), inputs, outputs, facecolor=colour, alpha=0.7))
        label = f"{name}\n{outputs} × {inputs}"
        axes.text(left + inputs / 2, top + outputs / 2, label, ha="center", va="center", size=8)
    for top in (0, step):
        axes.add_patch(Rectangle((step, top), d, d, fill=False, edgecolor=INK, linestyle="--"))
    axes.text(0, -gap, "Attention", weight="bold")
    axes.text(mlp_left, -gap, "MLP", weight="bold")
    axes.set(xlim=(-gap, mlp_left + 2 * step + f), ylim=(max(f, 2 * step), -3 * gap), aspect=1)
    axes.set_axis_off()
    return figure


def draw_shares(parameters: dict[str, Any]) -> Figure:
    models = parameters["models"].values()
    names = [f"{model['name']}\n{model['total'] / 1e6:,.0f} million" for model in models]
    figure, axes = canvas(height=2.7)
    left = np.zeros(len(names))
    for part, (label, colour) in PARTS.items():
        shares = [model["counted"][part] / model["total"] for model in models]
        bars = axes.barh(names, shares, left=left, color=colour, edgecolor="white", label=label)
        axes.bar_label(bars, fmt="{:.0%}", label_type="center", color="black")
        left += shares
    axes.set(xlim=(0, 1), xlabel="Share of the model's parameters")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.invert_yaxis()
    axes.legend(ncols=len(PARTS), loc="lower left", bbox_to_anchor=(0, 1))
    return figure


def draw_histogram(parameters: dict[str, Any]) -> Figure:
    matrix = parameters["matrix"]
    edges, counts = matrix["histogram"]["edges"], matrix["histogram"]["counts"]
    bell = NormalDist(matrix["mean"], matrix["sd"])
    expected = matrix["count"] * np.diff([bell.cdf(edge) for edge in edges])
    middles = np.convolve(edges, [0.5, 0.5], mode="valid")
    figure, (plain, stretched) = canvas(1, 2, height=3.3)
    for axes in (plain, stretched):
        axes.stairs(counts, edges, fill=True, color=BLUE, alpha=0.75, label="Real weights")
        axes.plot(middles, expected, color=RED, linestyle="--", label="Bell curve, same SD")
        axes.set_xlabel("Value of the weight")
    plain.set(title="Ordinary scale", ylabel="Number of weights")
    stretched.set(title="Each step up is ten times as many", yscale="log")
    stretched.set_ylim(0.5, 2 * max(counts))
    for key, label in (("lowest", "Lowest"), ("highest", "Highest")):
        arrow = {"arrowstyle": "->", "color": INK}
        place = (0.85 * matrix[key], 30)
        stretched.annotate(label, (matrix[key], 1.3), place, ha="center", arrowprops=arrow)
    for axes in (plain, stretched):
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.legend(*plain.get_legend_handles_labels(), ncols=2, loc="outside lower center")
    return figure
