"""A prompt as the tokens that a model expects to continue."""

from collections.abc import Sequence
from typing import Any


def prompt_tokens(tokenizer: Any, prompts: Sequence[str]) -> list[list[int]]:
    """Each prompt's ids, after one start token if the tokenizer adds one, and with no end token.

    Left to itself, a tokenizer would double the start token that a chat template has written, and
    some would close the prompt with an end token, after which there is nothing to continue.
    """
    if not prompts:
        return []
    sample = tokenizer("a", return_special_tokens_mask=True)
    start = sample["input_ids"][: sample["special_tokens_mask"].index(0)]
    bare = tokenizer(list(prompts), add_special_tokens=False, verbose=False)["input_ids"]
    return [ids if ids[: len(start)] == start else start + ids for ids in bare]
