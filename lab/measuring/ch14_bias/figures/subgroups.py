from typing import Any

from matplotlib.figure import Figure

from lab.figures.score_plots import legend_above, plot_scores
from lab.figures.style import SIZE_COLOURS, canvas


def draw_sources(subgroups: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=4)
    groups, smallest = subgroups["small"]["sources"], subgroups["search"]["smallest_source"]
    names = [name for name, group in groups.items() if group["size"] >= smallest]
    scores = {role: [subgroups[role]["sources"][name] for name in names] for role in SIZE_COLOURS}
    plot_scores(axes, scores, [f"{name} ({groups[name]['size']})" for name in names])
    axes.tick_params(axis="x", labelrotation=35, labelsize=8.5)
    for label in axes.get_xticklabels():
        label.set(horizontalalignment="right", rotation_mode="anchor")
    axes.set(xlabel="Source (questions)", ylabel="Accuracy by text, with 95% interval")
    legend_above(figure, axes)
    return figure


def draw_moved_key(subgroups: dict[str, Any]) -> Figure:
    figure, axes = canvas()
    scores = {role: list(subgroups[role]["moved_key"].values()) for role in SIZE_COLOURS}
    plot_scores(axes, scores, list(subgroups["small"]["moved_key"]))
    axes.set(xlabel="Where the key was put", ylabel="Accuracy by letter, with 95% interval")
    legend_above(figure, axes)
    return figure


def draw_lengths(subgroups: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, sharey=True)
    lengths = ["shortest", "neither", "longest"]
    titles = {"text": "Text, summed", "text_normalised": "Text, per character"}
    for axes, (rule, title) in zip(panels, titles.items(), strict=True):
        groups = {role: subgroups[role]["lengths"][rule] for role in SIZE_COLOURS}
        scores = {role: [group[name] for name in lengths] for role, group in groups.items()}
        plot_scores(axes, scores, lengths)
        axes.set(title=title, xlabel="Length of the right option")
    panels[0].set_ylabel("Accuracy, with 95% interval")
    legend_above(figure, panels[0])
    return figure
