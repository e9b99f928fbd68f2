"""Figures for adapting to an audience."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lab.figures.style import BLUE, GREEN, GREY, INK, ORANGE, canvas

ARMS = {"base": (GREY, "s"), "prompted": (ORANGE, "^"), "adapted": (BLUE, "o")}


def draw_training(audience_causal: dict[str, Any], audience_t5: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=3)
    for axes, run in zip(panels, (audience_causal, audience_t5), strict=True):
        steps, held_out = run["training"]["steps"], run["training"]["validation_loss"]
        axes.plot([step["loss"] for step in steps], color=GREY, lw=1, label="Training batch")
        epochs = np.linspace(0, len(steps), len(held_out))
        axes.plot(epochs, held_out, "o-", color=GREEN, label="Validation")
        axes.set(title=run["name"], xlabel="Updates made", ylabel="Loss (nats an answer token)")
    panels[0].legend()
    return figure


def draw_grades(audience: dict[str, Any]) -> Figure:
    cases, levels = audience["data"]["cases"], list(audience["data"]["levels"])
    answers = audience["models"]["causal"]["answers"] | {"reference": cases}
    figure, panels = canvas(1, 4, height=3.2, sharey=True)
    for axes, (arm, (colour, marker)) in zip(
        panels, ({"reference": (GREEN, "D")} | ARMS).items(), strict=True
    ):
        means = []
        for place, level in enumerate(levels):
            pairs = zip(cases, answers[arm], strict=True)
            grades = [row["grade"] for case, row in pairs if case["level"] == level]
            grades = [grade for grade in grades if grade is not None]
            spread = place + np.linspace(-0.18, 0.18, len(grades))
            axes.plot(spread, grades, marker, color=colour, ms=4)
            means.append(np.mean(grades))
        axes.plot(means, color=INK, lw=1.2)
        axes.set_xticks(range(len(levels)), levels, fontsize=8.5)
        axes.set(title=arm.capitalize(), xlim=(-0.5, 2.5))
        axes.grid(axis="y")
    panels[0].set_ylabel("Reading grade")
    figure.supxlabel("Level asked for", fontsize=10)
    return figure


def draw_gains(audience: dict[str, Any]) -> Figure:
    scales = ["fit", "clarity", "faithfulness"]
    figure, panels = canvas(1, 2, height=2.8, sharex=True, sharey=True)
    for axes, model in zip(panels, audience["models"].values(), strict=True):
        for shift, (arm, gaps) in zip((-0.14, 0.14), model["against"].items(), strict=True):
            colour, marker = ARMS[arm]
            judged = [scale for scale in scales if scale in gaps]
            places = np.arange(len(judged)) + shift
            low, mean, high = ([gaps[s][part] for s in judged] for part in ("low", "mean", "high"))
            axes.hlines(places, low, high, color=colour)
            axes.plot(mean, places, marker, color=colour, label=f"Adapted minus {arm}")
        axes.axvline(0, color=INK, lw=0.8)
        axes.set_yticks(range(len(scales)), [scale.capitalize() for scale in scales])
        axes.set(title=model["name"], xlabel="Mean gain (points)")
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
