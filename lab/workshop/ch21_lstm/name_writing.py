"""Writing names with a character model, and counting what is new or wrong in them."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch

from lab.kit.generation.sampling import draw, keep_top_k
from lab.kit.generation.softmax import softmax
from lab.kit.stats.statistics import accuracy
from lab.workshop.ch21_lstm.char_lstm import ALPHABET, START, STOP, CharLSTM, encode

# One to four letters, three times running.
_STUTTER = re.compile(r"(.{1,4})\1\1")


@torch.no_grad()
def write_names(
    model: CharLSTM,
    generator: np.random.Generator,
    prefix: str = "",
    count: int = 1,
    limit: int = 30,
    temperature: float = 1.0,
    top_k: int = len(ALPHABET),
) -> list[str]:
    """Add up to `limit` characters to the prefix. A name that finished ends with the end mark.

    `top_k=1` is greedy decoding.
    """
    if START in prefix or STOP in prefix:
        raise ValueError(f"a prefix is letters alone, with no marks, not {prefix!r}")
    model.eval()
    names = [prefix] * count
    ids, state = torch.tensor([encode(START + prefix)] * count), None
    for _ in range(limit):
        # The first step reads the whole prefix. After that the state stands for all that was read.
        logits, state = model(ids, state)
        for row, chances in enumerate(softmax(logits[:, -1].cpu().numpy(), temperature)):
            if not names[row].endswith(STOP):
                names[row] += ALPHABET[draw(keep_top_k(chances, top_k), generator)]
        if all(name.endswith(STOP) for name in names):
            break
        ids = torch.tensor([encode(name[-1]) for name in names])
    return names


def describe_names(written: Sequence[str], training: Collection[str]) -> dict[str, Any]:
    """Shares of the names written. One is new if it finished and is not a training name."""
    names = [name.removesuffix(STOP) for name in written]
    finished = [name.endswith(STOP) for name in written]
    new = accuracy(
        [end and name not in training for name, end in zip(names, finished, strict=True)]
    )
    return {
        "new": new["accuracy"],
        "new_interval": {"low": new["low"], "high": new["high"]},
        "distinct": len(set(names)) / len(names),
        "saurus": np.mean([name.endswith("saurus") for name in names]),
        "unfinished": 1 - sum(finished) / len(names),
        "stutters": np.mean([bool(_STUTTER.search(name)) for name in names]),
        "stray_mark": np.mean([START in name for name in names]),
        "length": np.mean([len(name) for name in names]),
    }
