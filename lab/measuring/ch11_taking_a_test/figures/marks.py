from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lab.figures.score_plots import legend_above, percent_axis, plot_rules
from lab.figures.style import BLUE, GREY, canvas


def draw_procedures(marks: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=3.8, sharey=True)
    titles = {"statistics": "statistics", "arc": "ARC-Easy"}
    for axes, (bank, title) in zip(panels, titles.items(), strict=True):
        plot_rules(axes, marks[bank])
        axes.set_title(f"{marks[bank]['small']['text']['size']:,} {title} questions")
    panels[0].set_ylabel("Accuracy, with 95% interval")
    legend_above(figure, panels[0])
    return figure


def draw_letters(marks: dict[str, Any], baselines: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 3, height=3, sharey=True)
    keys = baselines["banks"]["arc"]["keys"]
    places, total = np.arange(len(keys)), sum(keys.values())
    for axes, (role, model) in zip(panels, marks["arc"].items(), strict=True):
        chosen = model["letter"]["letters"]
        correct = [count / total for count in keys.values()]
        axes.bar(places - 0.2, correct, 0.38, color="white", edgecolor=GREY, hatch="///")
        bars = axes.bar(places + 0.2, [chosen[key] / total for key in keys], 0.38, color=BLUE)
        axes.bar_label(bars, [chosen[key] for key in keys], fontsize=8.5)
        axes.set_xticks(places, list(keys))
        axes.set_xlabel(f"Letter, {role} model")
        percent_axis(axes)
    panels[0].set_ylabel("Share of questions")
    labels = ["letter is the key", "letter was chosen"]
    figure.legend(panels[0].containers, labels, loc="outside upper center", ncols=2)
    return figure
