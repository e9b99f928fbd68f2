"""Figures for the formats and for one quantized matrix."""

from collections import Counter
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from lab.figures.style import BLUE, GREEN, GREY, INK, ORANGE, SKY, canvas

FIELDS = {"Sign": "#d9d9d9", "Exponent: which power of two": ORANGE, "Fraction: the digits": SKY}
SCHEMES = {"single": ("One scale", ORANGE, "s"), "grouped": ("A scale per 32 weights", BLUE, "o")}


def draw_bits(one_matrix: dict[str, Any]) -> Figure:
    formats = one_matrix["formats"].values()
    figure, axes = canvas(height=1.9)
    for row, form in enumerate(formats):
        fields = zip(form["weight"]["bits"].split(), FIELDS.values(), strict=True)
        cells = [(bit, colour) for field, colour in fields for bit in field]
        for place, (bit, colour) in enumerate(cells):
            axes.add_patch(Rectangle((place, row - 0.36), 1, 0.72, facecolor=colour, ec="white"))
            axes.text(place + 0.5, row, bit, ha="center", va="center_baseline")
    axes.set(xlim=(0, 32), ylim=(len(formats) - 0.5, -0.5), xticks=[], frame_on=False)
    axes.set_yticks(range(len(formats)), [form["name"] for form in formats])
    axes.tick_params(length=0)
    key = [Patch(color=colour, label=name) for name, colour in FIELDS.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key))
    return figure


def draw_orders(one_matrix: dict[str, Any]) -> Figure:
    formats, exact = one_matrix["formats"].values(), one_matrix["sum"]["exact"]
    figure, panels = canvas(len(formats), 1, height=3.8, sharex=True)
    for axes, form, colour in zip(panels, formats, (BLUE, GREEN, ORANGE), strict=True):
        # Totals closer than a hundredth would be drawn on top of each other.
        counts = Counter(round(total, 2) for total in form["shuffled"]["totals"])
        axes.bar(list(counts), list(counts.values()), width=0.05, color=colour)
        axes.axvline(exact, color=INK, linestyle=":", linewidth=1)
        axes.set_title(form["name"], loc="left", pad=2)
    panels[0].annotate("exact total", (exact, 100), (-8, 0), textcoords="offset points", ha="right")
    panels[-1].set_xlabel(f"Total of the same {one_matrix['sum']['terms']} numbers")
    figure.supylabel("Number of orders", fontsize=10)
    return figure


def draw_levels(one_matrix: dict[str, Any]) -> Figure:
    example = one_matrix["example"]
    places = range(1, len(example["weights"]) + 1)
    figure, panels = canvas(1, 2, sharey=True)
    for axes, (scheme, (title, colour, marker)) in zip(panels, SCHEMES.items(), strict=True):
        rounded = example[scheme]["rounded"]
        for code in range(-7, 8):
            axes.axhline(code * example[scheme]["scale"], color="#cfcfcf", linewidth=0.7, zorder=0)
        axes.vlines(places, example["weights"], rounded, color=GREY, linewidth=1)
        axes.plot(places, rounded, marker, color=colour, markersize=5, label="Rounded")
        axes.plot(places, example["weights"], "x", color=INK, markersize=4, label="Original")
        axes.set(title=title, xlabel="Place in the row", ylim=(-1.3, 1.7))
        axes.legend(loc="upper right", frameon=True, framealpha=1, edgecolor="white")
    panels[0].set_ylabel("Weight")
    return figure
