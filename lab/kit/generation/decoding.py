"""Writing text one token at a time, by hand: score every token, choose one, append it, repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from lab.kit.generation.prompt_tokens import prompt_tokens
from lab.kit.generation.softmax import Floats, softmax

Chooser = Callable[[Floats], int]


@dataclass(frozen=True)
class Continuation:
    text: str
    tokens: list[str]
    probabilities: list[float]  # The model's own, whatever the chooser did with the logits.
    finished: bool  # The model ended the text itself, before the limit.


def in_chat_template(tokenizer: Any, message: str) -> str:
    """A user's message, wrapped as an instruction-tuned model saw messages in training."""
    turns = [{"role": "user", "content": message}]
    return tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)


def end_tokens(model: Any, tokenizer: Any) -> set[int]:
    """The ids that end a text. Some models have one for a reply and another for a document."""
    listed = model.generation_config.eos_token_id
    return {tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])} - {None}


def next_logits(model: Any, tokenizer: Any, prompt: str) -> Floats:
    """One score for each token that could follow the prompt."""
    return _last_logits(model(_encode(model, tokenizer, prompt), logits_to_keep=1))[0]


def greedy(logits: Floats) -> int:
    return int(np.argmax(logits))


def continue_text(
    model: Any, tokenizer: Any, prompt: str, limit: int, choose: Chooser = greedy
) -> Continuation:
    """Add up to `limit` tokens to the prompt."""
    return continue_side_by_side(model, tokenizer, prompt, limit, [choose])[0]


def continue_side_by_side(
    model: Any, tokenizer: Any, prompt: str, limit: int, choosers: Sequence[Chooser]
) -> list[Continuation]:
    """One continuation for each chooser. They share each pass through the model, to save time."""
    written: list[list[int]] = [[] for _ in choosers]
    chances: list[list[float]] = [[] for _ in choosers]
    finished, ends = [False] * len(choosers), end_tokens(model, tokenizer)
    unread, cache = _encode(model, tokenizer, prompt).repeat(len(choosers), 1), None
    for _ in range(limit):
        # The cache holds the model's work on earlier tokens, so it need read only the newest.
        output = model(unread, cache=cache, use_cache=True, logits_to_keep=1)
        for row, logits in enumerate(_last_logits(output)):
            if not finished[row]:
                token = choosers[row](logits)
                written[row].append(token)
                chances[row].append(float(softmax(logits)[token]))
                finished[row] = token in ends
        if all(finished):
            break
        unread = torch.tensor([ids[-1:] for ids in written], device=model.device)
        cache = output.cache
    return [
        Continuation(
            text=tokenizer.decode(ids[:-1] if ended else ids),
            tokens=[tokenizer.decode([token]) for token in ids],
            probabilities=probabilities,
            finished=ended,
        )
        for ids, probabilities, ended in zip(written, chances, finished, strict=True)
    ]


def _encode(model: Any, tokenizer: Any, prompt: str) -> Any:
    if not prompt:
        raise ValueError("the prompt is empty: a model needs at least one token to continue")
    return torch.tensor(prompt_tokens(tokenizer, [prompt]), device=model.device)


def _last_logits(output: Any) -> Floats:
    return output.logits[:, -1].detach().cpu().double().numpy()
