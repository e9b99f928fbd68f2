"""The figure for joules a token. It is drawn once the energy lab has run."""

from typing import Any

from matplotlib.figure import Figure

from lab.cost.ch07_quantization.figures.spread import bar_with_range
from lab.figures.style import SIZE_COLOURS, canvas

PANELS = {"joules": "In all", "joules_above_idle": "Above idle"}


def draw_joules(energy: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, len(PANELS), height=2.5, sharex=True, sharey=True)
    for axes, (quantity, title) in zip(panels, PANELS.items(), strict=True):
        for role, model in energy["models"].items():
            bar_with_range(axes, role.capitalize(), model[quantity], SIZE_COLOURS[role])
        axes.set(title=title, xlabel="Joules a token, board only")
    panels[0].invert_yaxis()
    figure.suptitle(f"{energy['_meta']['machine']['accelerator']}; {energy['weights']}", size=10)
    return figure
