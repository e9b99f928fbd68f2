"""How surprised a causal language model is by real text."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional


def spread_passages(ids: Sequence[int], count: int, length: int) -> list[list[int]]:
    """`count` runs of `length` tokens, one from the middle of each equal share of a text."""
    share = len(ids) // count
    if share < length:
        raise ValueError(f"{len(ids):,} tokens cannot give {count} passages of {length} tokens")
    starts = (index * share + (share - length) // 2 for index in range(count))
    return [list(ids[start : start + length]) for start in starts]


@torch.inference_mode()
def passage_loss(model: Any, passage: Sequence[int]) -> float:
    """The mean of -ln p over every token but the first, which has nothing before it."""
    ids = torch.tensor(passage, device=model.device)
    logits = model(ids[None, :-1], use_cache=False).logits[0]
    return float(functional.cross_entropy(logits.float(), ids[1:]))
