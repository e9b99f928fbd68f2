"""From labelled sentences to a sparse table of counts: a row a sentence, a column a feature."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lab.kit.datasets.sst2 import Review

Splitter = Callable[[str], list[str]]


class Bags(NamedTuple):
    counts: csr_array
    labels: np.ndarray


def words(text: str) -> list[str]:
    """Lower-case, turn hyphens to spaces, keep ASCII letters, digits and `.,!?`, and split."""
    return re.sub(r"[^a-z0-9\s.,!?]", "", text.lower().replace("-", " ")).split()


def pairs(text: str) -> list[str]:
    """Each word with the next. A pair holds a space, so it can never be mistaken for a word."""
    return [" ".join(pair) for pair in pairwise(words(text))]


def words_and_pairs(text: str) -> list[str]:
    return words(text) + pairs(text)


def without_overlap(training: Iterable[Review], held_out: Iterable[Review]) -> list[Review]:
    """The training reviews, less any that has the same words as a held-out one."""
    reserved = {tuple(words(review.text)) for review in held_out}
    return [review for review in training if tuple(words(review.text)) not in reserved]


def commonest(training: Iterable[Review], limit: int, split: Splitter = words) -> list[str]:
    """At most `limit` features, commonest first. Ties go by the alphabet, not by the row order."""
    counts = Counter(feature for review in training for feature in split(review.text))
    return sorted(counts, key=lambda feature: (-counts[feature], feature))[:limit]


def to_bags(reviews: Sequence[Review], vocabulary: Sequence[str], split: Splitter = words) -> Bags:
    """Features outside the vocabulary are dropped, so a row can be all zeros."""
    column = {feature: index for index, feature in enumerate(vocabulary)}
    found = [[column[f] for f in split(review.text) if f in column] for review in reviews]
    rows = np.repeat(np.arange(len(found)), [len(row) for row in found])
    columns = np.array([index for row in found for index in row], dtype=int)
    # Ones that land in the same cell are added up, which is what makes them counts.
    counts = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(found), len(vocabulary)))
    return Bags(counts, np.array([review.label for review in reviews], dtype=float))
