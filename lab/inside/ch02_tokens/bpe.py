"""Byte-pair encoding, by hand: learn merges from word counts, and replay them on a new word."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

Pair = tuple[str, str]


@dataclass(frozen=True)
class Merge:
    pair: Pair
    count: int


def join_pair(pieces: Sequence[str], pair: Pair) -> list[str]:
    """Join every occurrence of the pair, from left to right."""
    joined: list[str] = []
    for piece in pieces:
        if joined and (joined[-1], piece) == pair:
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def split_word(word: str, pairs: Sequence[Pair]) -> list[str]:
    """Start from single characters and apply each merge, in the order they were learnt."""
    pieces = list(word)
    for pair in pairs:
        pieces = join_pair(pieces, pair)
    return pieces


def count_pairs(words: Mapping[str, int], pairs: Sequence[Pair] = ()) -> Counter[Pair]:
    """How often each two pieces stand side by side, once the given merges have been made."""
    counts: Counter[Pair] = Counter()
    for word, times in words.items():
        for pair in pairwise(split_word(word, pairs)):
            counts[pair] += times
    return counts


def learn_merges(words: Mapping[str, int], rounds: int) -> list[Merge]:
    """Merge the commonest pair, again and again. Of two equals, the one met first wins."""
    merges: list[Merge] = []
    for _ in range(rounds):
        counts = count_pairs(words, [merge.pair for merge in merges])
        if not counts:
            break
        merges.append(Merge(*counts.most_common(1)[0]))
    return merges
