"""The figure for quality against bytes."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from lab.figures.style import BLUE, GREY, INK, ORANGE, canvas

SCHEMES = {
    "single": ("One scale per matrix", ORANGE, "s", INK),
    "grouped": ("A scale per 32 weights", BLUE, "o", "white"),
    "original": ("Original", GREY, "D", "white"),
}


def draw_bytes(rounding_cost: dict[str, Any]) -> Figure:
    figure, (text, exam) = canvas(1, 2, height=3.8, sharex=True)
    for axes, quantity, factor in ((text, "ratio", 1), (exam, "gap", 100)):
        for scheme, (label, colour, marker, ink) in SCHEMES.items():
            copies = [c for name, c in rounding_cost["copies"].items() if name.startswith(scheme)]
            sizes = [copy["bytes"] / 1e6 for copy in copies]
            values, lows, highs = (
                [factor * copy[quantity][part] for copy in copies]
                for part in ("value", "low", "high")
            )
            axes.plot(sizes, values, marker=marker, markersize=11, color=colour, label=label)
            axes.vlines(sizes, lows, highs, color=colour, linewidth=1)
            for copy, point in zip(copies, zip(sizes, values, strict=True), strict=True):
                axes.text(
                    *point, copy["bits"], color=ink, size=8, ha="center", va="center_baseline"
                )
        axes.set(xlabel="Size (MB, scales counted; log scale)", xscale="log")
        axes.xaxis.set_major_locator(LogLocator(base=2, subs=[25 / 16]))
        axes.xaxis.set_major_formatter("{x:g}")
    text.axhline(1, color=GREY, linestyle=":", linewidth=1, zorder=0)
    exam.axhline(0, color=GREY, linestyle=":", linewidth=1, zorder=0)
    text.set(yscale="log", ylabel="Perplexity ÷ the original's", title="Reading a novel")
    text.set_yticks([1, 1e2, 1e4, 1e6, 1e8], ["1", "100", "10⁴", "10⁶", "10⁸"])
    text.minorticks_off()
    exam.minorticks_off()
    exam.set(ylabel="Change in accuracy (points)", title="Sitting the exam")
    figure.legend(*text.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
