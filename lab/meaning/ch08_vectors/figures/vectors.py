"""Figures for the chapter on vectors."""

from typing import Any

from matplotlib.figure import Figure

from lab.figures.style import BLUE, GREY, INK, ORANGE, PALETTE, canvas


def draw_coordinates(vectors: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=2.3)
    vector = vectors["pooling"]["vector"]
    axes.vlines(range(1, len(vector) + 1), 0, vector, color=BLUE, linewidth=0.9)
    axes.axhline(0, color=INK, linewidth=0.6)
    axes.set(xlabel="Position in the vector", ylabel="Coordinate", xlim=(0, len(vector) + 1))
    axes.set_title(f"“{vectors['pooling']['sentence']}”")
    return figure


def draw_map(vectors: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=5.6)
    sentences, shares = vectors["map"]["sentences"], vectors["map"]["shares"]
    topics = dict.fromkeys(row["topic"] for row in sentences)
    for topic, colour, marker in zip(topics, PALETTE, "os^D", strict=False):
        places = [row["place"] for row in sentences if row["topic"] == topic]
        axes.scatter(*zip(*places, strict=True), color=colour, marker=marker, label=topic, s=34)
    for row in sentences:
        offset, side = (-6, "right") if _crowded_on_right(row, sentences) else (6, "left")
        style = {"textcoords": "offset points", "ha": side, "va": "center", "fontsize": 9}
        axes.annotate(row["label"], row["place"], (offset, 0), **style)
    axes.set_xlabel(f"First direction ({shares[0]:.0%} of the spread)")
    axes.set_ylabel(f"Second direction ({shares[1]:.0%} of the spread)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    figure.legend(loc="outside upper center", ncols=len(topics))
    return figure


def draw_distances(vectors: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=3.8)
    groups = [
        ("other_topic", "Different topics", ORANGE, "x"),
        ("same_topic", "Same topic", BLUE, "o"),
    ]
    for key, label, colour, marker in groups:
        pairs = vectors["map"][key]
        axes.scatter(pairs["true"], pairs["flat"], s=14, color=colour, marker=marker, label=label)
    axes.axline((0, 0), slope=1, color=GREY, linestyle="--", label="A faithful picture")
    axes.set(xlabel="True distance", ylabel="Distance in the picture", xlim=(0, 1.6), ylim=(0, 1.6))
    axes.legend(loc="upper left")
    return figure


def _crowded_on_right(row: dict[str, Any], rows: list[dict[str, Any]]) -> bool:
    x, y = row["place"]
    return any(0 < r["place"][0] - x < 0.13 and abs(r["place"][1] - y) < 0.04 for r in rows)
