from typing import Any

from matplotlib.figure import Figure

from lab.figures.score_plots import legend_above, plot_rules
from lab.figures.style import canvas


def draw_scores(capstone: dict[str, Any]) -> Figure:
    figure, axes = canvas()
    medium, small = capstone["models"]
    plot_rules(axes, {"small": small, "medium": medium})
    axes.set_ylabel("Accuracy, with 95% interval")
    legend_above(figure, axes)
    return figure
