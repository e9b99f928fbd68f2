"""The Automated Readability Index (Senter and Smith 1967): a US school grade, from three counts."""

import re
from typing import NamedTuple


class Counts(NamedTuple):
    characters: int  # Letters and digits only.
    words: int
    sentences: int


def count(text: str) -> Counts:
    """A word is what lies between spaces. A last sentence counts even without its full stop."""
    lengths = [sum(map(str.isalnum, word)) for word in text.split()]
    pieces = re.split(r"[.!?]+[\"'”’)]*(?:\s|$)", text)
    sentences = sum(any(map(str.isalnum, piece)) for piece in pieces)
    return Counts(sum(lengths), sum(length > 0 for length in lengths), sentences)


def reading_grade(text: str) -> float | None:
    """None for a text with no words."""
    characters, words, sentences = count(text)
    if not words:
        return None
    return 4.71 * characters / words + 0.5 * words / sentences - 21.43
