"""Figures for the report on word pairs."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lab.figures.style import BLUE, GREY, INK, ORANGE, canvas


def draw_gain(word_pairs: dict[str, Any]) -> Figure:
    figure, (gains, seeds) = canvas(1, 2, height=2.9)
    for key, title in (("overall", "All sentences"), ("negated", "With a negation")):
        row = word_pairs[key]
        label = f"{title}\n({row['n']:,})"
        gains.plot([label] * 2, [100 * row["low"], 100 * row["high"]], "_-", color=INK)
        gains.plot(label, 100 * row["gain"], "o", color=INK)
    gains.axhline(0, color=GREY, linewidth=1)
    gains.set(title="Gain from pairs, first seed", ylabel="Percentage points", xlim=(-0.6, 1.6))

    words, pairs = (word_pairs["arms"][name]["by_seed"] for name in ("words", "pairs"))
    order = range(len(words))
    seeds.vlines(order, words, pairs, color=GREY, linewidth=1)
    seeds.plot(order, pairs, "o", color=BLUE, label="With pairs")
    seeds.plot(order, words, "s", color=ORANGE, label="Words only")
    seeds.set(title="Every seed", xlabel="Seed", ylabel="Test accuracy", xticks=order)
    seeds.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside lower right", ncols=2)  # Inside, its marks would pass for scores.
    return figure
