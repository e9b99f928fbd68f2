"""Training adapters on answers, and using them, for causal and encoder-decoder models alike."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from lab.kit.generation.prompt_tokens import prompt_tokens
from lab.workshop.ch20_audience.adapters import Recipe
from lab.workshop.ch20_audience.audience_task import Example, template

IGNORED = -100  # The label that cross-entropy skips.


def encode(tokenizer: Any, examples: Sequence[Example], encoder_decoder: bool) -> dict[str, Tensor]:
    """A padded batch in which only the answer and its end token have labels."""
    inputs, labels = [], []
    for example in examples:
        [prompt] = _prompt_ids(tokenizer, [template(example, encoder_decoder)], encoder_decoder)
        answer = [
            *tokenizer.encode(example.answer, add_special_tokens=False),
            tokenizer.eos_token_id,
        ]
        inputs.append(prompt if encoder_decoder else prompt + answer)
        labels.append(answer if encoder_decoder else [IGNORED] * len(prompt) + answer)
    # The padding token can be the end token too, so masks go by position and never by id.
    return {
        "input_ids": _padded(inputs, tokenizer.pad_token_id),
        "attention_mask": _padded([[1] * len(ids) for ids in inputs], 0),
        "labels": _padded(labels, IGNORED),
    }


@torch.no_grad()
def answer_losses(model: Any, tokenizer: Any, examples: Sequence[Example]) -> list[float]:
    """Each answer's loss, in nats a token."""
    model.eval()
    losses = []
    for start in range(0, len(examples), 10):
        batch = _batch(model, tokenizer, examples[start : start + 10])
        logits, labels = model(**batch, use_cache=False).logits, batch["labels"]
        if not model.config.is_encoder_decoder:
            logits, labels = logits[:, :-1], labels[:, 1:]  # Each position predicts the next.
        for scores, wanted in zip(logits, labels, strict=True):
            losses.append(torch.nn.functional.cross_entropy(scores.float(), wanted).item())
    return losses


def fine_tune(
    model: Any,
    tokenizer: Any,
    recipe: Recipe,
    train: Sequence[Example],
    validation: Sequence[Example],
) -> dict[str, Any]:
    """Train the adapters, and leave them as they were after the best epoch on validation."""
    adapters = {name: w for name, w in model.named_parameters() if w.requires_grad}
    optimizer = torch.optim.AdamW(adapters.values(), lr=recipe.learning_rate, weight_decay=0)
    shuffler = random.Random(recipe.seed)
    steps: list[dict[str, float]] = []
    held_out = [answer_losses(model, tokenizer, validation)]
    copies = [{name: w.detach().clone() for name, w in adapters.items()}]
    for _ in range(recipe.epochs):
        model.train()
        order = sorted(train, key=lambda _: shuffler.random())
        for start in range(0, len(order), recipe.batch):
            batch = _batch(model, tokenizer, order[start : start + recipe.batch])
            loss = model(**batch, use_cache=False).loss
            optimizer.zero_grad()
            loss.backward()
            require_gradients(adapters)
            norm = torch.nn.utils.clip_grad_norm_(adapters.values(), 1.0)
            optimizer.step()
            steps.append({"loss": loss.item(), "gradient_norm": norm.item()})
        held_out.append(answer_losses(model, tokenizer, validation))
        copies.append({name: w.detach().clone() for name, w in adapters.items()})
    means = [sum(losses) / len(losses) for losses in held_out]
    best = means.index(min(means))
    for name, weight in adapters.items():
        weight.data.copy_(copies[best][name])
    return {
        "steps": steps,
        "validation_loss": means,
        "kept_epoch": best,
        "kept_loss": means[best],
        "kept_losses": held_out[best],
        "adapter_values": sum(weight.numel() for weight in adapters.values()),
    }


def require_gradients(adapters: dict[str, Tensor]) -> None:
    """Every B must learn at every step. An A has no gradient until its B has left zero."""
    for name, weight in adapters.items():
        if "lora_B" in name and (weight.grad is None or not weight.grad.any()):
            raise RuntimeError(f"no gradient reached {name}, so this adapter cannot learn")


def write(model: Any, tokenizer: Any, prompts: list[str], limit: int) -> list[dict[str, Any]]:
    """Greedy replies to all the prompts at once."""
    model.eval()
    causal = not model.config.is_encoder_decoder
    # A causal model writes on from the last position, so its padding goes in front.
    side = "left" if causal else "right"
    ids = _prompt_ids(tokenizer, prompts, encoder_decoder=not causal)
    batch = tokenizer.pad({"input_ids": ids}, padding_side=side, return_tensors="pt")
    rows = model.generate(**batch.to(model.device), max_new_tokens=limit, do_sample=False)
    return [
        {
            "text": tokenizer.decode(ids, skip_special_tokens=True).strip(),
            "finished": tokenizer.eos_token_id in ids,
        }
        for ids in rows[:, batch.input_ids.shape[1] if causal else 1 :].tolist()
    ]


def _prompt_ids(tokenizer: Any, prompts: list[str], encoder_decoder: bool) -> list[list[int]]:
    """An encoder's input is closed by an end token, and a causal model's is left open."""
    return tokenizer(prompts).input_ids if encoder_decoder else prompt_tokens(tokenizer, prompts)


def _batch(model: Any, tokenizer: Any, examples: Sequence[Example]) -> dict[str, Tensor]:
    batch = encode(tokenizer, examples, model.config.is_encoder_decoder)
    return {name: tensor.to(model.device) for name, tensor in batch.items()}


def _padded(rows: list[list[int]], value: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows])
