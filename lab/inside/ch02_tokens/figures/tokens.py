"""Figures for tokens."""

from typing import Any

from matplotlib.figure import Figure

from lab.figures.style import BLUE, GREY, canvas


def draw_languages(tokens: dict[str, Any]) -> Figure:
    rows = dict(sorted(tokens["languages"].items(), key=lambda item: item[1]["tokens"]))
    figure, panels = canvas(1, 2, height=3.2, sharex=True, sharey=True)
    for axes, unit, colour in zip(panels, ["characters", "tokens"], [GREY, BLUE], strict=True):
        bars = axes.barh(list(rows), [row[unit] for row in rows.values()], color=colour)
        axes.bar_label(bars, padding=3)
        axes.set_xlabel(f"Length of the sentence in {unit}")
        axes.margins(x=0.1)
    panels[0].invert_yaxis()
    return figure
