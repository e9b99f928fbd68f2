"""Figures for the chapter on pictures."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lab.figures.style import INK, canvas
from lab.workshop.ch23_pictures.figures.photograph import show_photograph

METHODS = {"encoder": "Encoder", "pixels": "Raw pixels"}


def draw_captions(pictures: dict[str, Any], thumbnails: dict[str, Any]) -> Figure:
    rows = pictures["captions"]["rows"]
    figure, panels = canvas(len(rows) // 2, 2, height=10.6)
    for axes, (name, row) in zip(panels.flat, rows.items(), strict=True):
        show_photograph(axes, thumbnails[name])
        axes.set_title(textwrap.fill(f"“{row['text']}”", 48), fontsize=9)
    return figure


def draw_gallery(thumbnails: dict[str, Any]) -> Figure:
    shown = [
        photo
        for name, photo in thumbnails.items()
        if name != "_meta" and photo["use"] in ("reference", "query")
    ]
    figure, panels = canvas(4, 6, height=5.6)
    for axes, photo in zip(panels.flat, shown, strict=True):
        show_photograph(axes, photo)
        if axes in panels[0]:
            axes.set_anchor("N")
            axes.set_title(photo["use"].capitalize())
        if axes in panels[:, 0]:
            axes.set_ylabel(photo["category"].capitalize(), fontsize=9)
    return figure


def draw_confusion(picture_marks: dict[str, Any]) -> Figure:
    figure, panels = canvas(1, 2, height=3.2, sharey=True)
    for axes, (method, title) in zip(panels, METHODS.items(), strict=True):
        confusion = picture_marks["search"][method]["confusion"]
        counts = np.array([list(row.values()) for row in confusion.values()])
        axes.imshow(counts, cmap="Blues", vmin=0, vmax=counts.sum(axis=1).max(), aspect="auto")
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count == counts[row].sum() else INK
            axes.text(column, row, count, ha="center", va="center", color=colour)
        names = [name.replace(" ", "\n") for name in confusion]
        axes.set_xticks(range(len(names)), names, fontsize=8.5)
        axes.set_yticks(range(len(names)), names, fontsize=8.5)
        axes.set(title=title, xlabel="Category given")
    panels[0].set_ylabel("True category")
    return figure


def draw_failures(picture_marks: dict[str, Any], thumbnails: dict[str, Any]) -> Figure:
    failures = picture_marks["search"]["encoder"]["spare_failures"]
    figure, panels = canvas(2, max(len(failures), 1), height=4, squeeze=False)
    for (above, below), (name, row) in zip(panels.T, failures.items(), strict=False):
        show_photograph(above, thumbnails[name])
        show_photograph(below, thumbnails[row["nearest"]])
        above.set_title(f"A {row['category']}")
        below.set_title(f"Nearest: cosine {row['cosine']:.2f}")
    return figure
