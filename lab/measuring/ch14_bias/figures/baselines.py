from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import INK, canvas

NAMED = 3


def draw_constant(baselines: dict[str, Any]) -> Figure:
    figure, axes = canvas()
    subjects = baselines["subjects"]
    axes.plot([row["size"] for row in subjects], [row["constant"] for row in subjects], "o")
    for row in subjects[:NAMED]:
        label = f"{row['name'].replace('_', ' ')}: always {row['best_letter']}"
        place = row["size"], row["constant"]
        axes.annotate(label, place, (7, 3), textcoords="offset points", va="center", fontsize=9)
    axes.axhline(0.25, color=INK, linestyle="dashed", linewidth=1, label="chance")
    axes.set_xscale("log")
    ticks = [100, 200, 500, 1000]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set_ylim(0.2, 0.5)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlabel("Questions in the subject (logarithmic scale)")
    axes.set_ylabel("Score of the best constant letter")
    axes.legend(loc="upper right")
    return figure
