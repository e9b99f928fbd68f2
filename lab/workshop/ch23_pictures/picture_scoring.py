"""Cutting a picture into patches, and the two rules by which the picture tasks are marked."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def patches(picture: ArrayLike, side: int) -> np.ndarray:
    """One row for each square patch, in reading order. A colour axis may come last."""
    pixels = np.asarray(picture)
    height, width = pixels.shape[:2]
    if side < 1 or height % side or width % side:
        raise ValueError(f"{height} by {width} pixels do not split into patches of side {side}")
    rows, columns = height // side, width // side
    return pixels.reshape(rows, side, columns, side, -1).swapaxes(1, 2).reshape(rows * columns, -1)


def is_accepted(answer: str, accepted: Sequence[str]) -> bool:
    """A whole-answer match, apart from case, punctuation and the words a, an and the."""
    return _words(answer) in map(_words, accepted)


def nearest(cosines: Sequence[float], references: Sequence[str]) -> str:
    """The reference with the highest cosine. A tie goes to the first."""
    return max(zip(references, cosines, strict=True), key=lambda pair: pair[1])[0]


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word not in ("a", "an", "the")]
