"""Holding texts out, and comparing two language models on them."""

import random
from collections.abc import Hashable, Iterable, Sequence, Sized

from numpy.typing import ArrayLike

from lab.kit.stats.clusters import clustered_se
from lab.kit.stats.statistics import critical_z, differences


def split_distinct[Item: Hashable](
    items: Iterable[Item], seed: int
) -> tuple[list[Item], list[Item], list[Item]]:
    """Drop repeats, shuffle, and return eight tenths to train, one to validate and one to test."""
    # Of Python's random functions, only random() promises the same numbers in every version.
    generator = random.Random(seed)
    distinct = sorted(dict.fromkeys(items), key=lambda _: generator.random())
    tenth = len(distinct) // 10
    if not tenth:
        raise ValueError(f"a split needs at least ten distinct items, not {len(distinct)}")
    return distinct[2 * tenth :], distinct[:tenth], distinct[tenth : 2 * tenth]


def loss_gap(first: ArrayLike, second: ArrayLike, texts: Sequence[Sized]) -> dict[str, float]:
    """First minus second in mean loss, with a 95% interval.

    The losses are those of each text's tokens and its end mark, text after text. Tokens of one
    text are related, so whole texts count as the draws.
    """
    gaps = differences(first, second)
    owners = [str(number) for number, text in enumerate(texts) for _ in range(len(text) + 1)]
    gap, margin = float(gaps.mean()), critical_z() * clustered_se(gaps, owners)
    return {"gap": gap, "low": gap - margin, "high": gap + margin}
