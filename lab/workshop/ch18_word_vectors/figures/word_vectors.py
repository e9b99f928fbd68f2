"""Figures for the vectors of the ACL abstracts."""

from typing import Any

from matplotlib.figure import Figure

from lab.figures.style import canvas


def _name_in_a_column(axes: Any, points: list[dict[str, Any]], left: bool) -> None:
    """Close neighbours would hide each other's names, so the names stand to one side."""
    xs, ys = [p["x"] for p in points], [p["y"] for p in points]
    column = min(xs) - 0.06 if left else max(xs) + 0.06
    for rank, point in enumerate(points):
        height = sum(ys) / len(ys) + (rank - (len(ys) - 1) / 2) * 0.075
        axes.annotate(
            point["word"],
            (point["x"], point["y"]),
            (column, height),
            ha="right" if left else "left",
            va="center",
            arrowprops={
                "arrowstyle": "-",
                "color": "#bbbbbb",
                "relpos": (int(left), 0.5),
                "shrinkB": 4,
            },
        )


def draw_projection(word_vectors: dict[str, Any]) -> Figure:
    points = word_vectors["runs"]["strict"][0]["projection"]["points"]
    figure, axes = canvas(height=4.4)
    for group, marker in zip(dict.fromkeys(p["group"] for p in points), "os^D", strict=True):
        members = sorted((p for p in points if p["group"] == group), key=lambda p: p["y"])
        xs, ys = [p["x"] for p in members], [p["y"] for p in members]
        axes.scatter(xs, ys, marker=marker, label=group)
        # A group on the far right keeps its names outside, clear of the group in the middle.
        split = sum(xs) / len(xs) if max(xs) < 0.3 else min(xs)
        for left in (True, False):
            if side := [p for p in members if (p["x"] < split) == left]:
                _name_in_a_column(axes, side, left)
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.margins(0.28, 0.08)
    figure.legend(loc="outside upper center", ncols=4)
    return figure
