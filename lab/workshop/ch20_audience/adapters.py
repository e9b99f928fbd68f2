"""Fine-tuning a frozen four-bit model with LoRA, for causal and encoder-decoder models alike."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bitsandbytes
import peft
import torch
import transformers
from torch import Tensor

from lab.kit.devices import choose_device
from lab.kit.models import load_config, load_tokenizer, note_weights
from lab.kit.roster import model_folder
from lab.workshop.ch20_audience.audience_task import Example, template
from shelf.recording.provenance import note, notes

IGNORED = -100  # The label that cross-entropy skips.


@dataclass(frozen=True)
class Recipe:
    role: str
    targets: tuple[str, ...]  # The names of the layers that get an adapter.
    learning_rate: float
    epochs: int
    rank: int = 8
    scale: int = 2  # Multiplies BA. PEFT asks for it as lora_alpha / rank.
    batch: int = 10
    four_bit: bool = True
    dtype: str = "bfloat16"
    seed: int = 0


def load_adaptable(recipe: Recipe) -> tuple[Any, Any]:
    """The frozen model with new adapters, and its tokenizer."""
    dtype = getattr(torch, recipe.dtype)
    kind = transformers.AutoModelForCausalLM
    if load_config(recipe.role).is_encoder_decoder:
        kind = transformers.AutoModelForSeq2SeqLM
    nf4 = transformers.BitsAndBytesConfig(
        load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
    )
    base = kind.from_pretrained(
        model_folder(recipe.role),
        dtype=dtype,
        device_map={"": choose_device()},
        quantization_config=nf4 if recipe.four_bit else None,
    )
    note_weights(recipe.role, base)
    if entry := notes.get("models", {}).get(recipe.role):
        # A packed byte holds two parameters, which the model's own count allows for.
        note("models", recipe.role, entry | {"parameters": base.num_parameters()})
    for layer in four_bit_layers(base):
        # Otherwise, on some CPUs, the first pass in eval mode repacks the weights for a kernel
        # that has no backward pass, and gradients silently stop reaching the adapters.
        layer.support_avx512bf16_for_cpu = False
    torch.manual_seed(recipe.seed)
    adapters = peft.LoraConfig(
        r=recipe.rank, lora_alpha=recipe.scale * recipe.rank, target_modules=list(recipe.targets)
    )
    return peft.get_peft_model(base, adapters).eval(), load_tokenizer(recipe.role)


def four_bit_layers(model: Any) -> list[Any]:
    return [layer for layer in model.modules() if isinstance(layer, bitsandbytes.nn.Linear4bit)]


def base_tensors(model: Any) -> list[Tensor]:
    """All that the base model stores: its weights, packed or not, and each block's scale."""
    weights = [weight.data for name, weight in model.named_parameters() if "lora_" not in name]
    return weights + [layer.weight.quant_state.absmax for layer in four_bit_layers(model)]


def base_digest(model: Any) -> str:
    digest = hashlib.sha256()
    for tensor in base_tensors(model):
        digest.update(tensor.cpu().contiguous().view(torch.uint8).numpy())
    return digest.hexdigest()


def encode(tokenizer: Any, examples: Sequence[Example], encoder_decoder: bool) -> dict[str, Tensor]:
    """A padded batch in which only the answer and its end token have labels."""
    inputs, labels = [], []
    for example in examples:
        prompt = tokenizer.encode(template(example, encoder_decoder))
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
    batch = tokenizer(prompts, padding=True, padding_side=side, return_tensors="pt")
    rows = model.generate(**batch.to(model.device), max_new_tokens=limit, do_sample=False)
    return [
        {
            "text": tokenizer.decode(ids, skip_special_tokens=True).strip(),
            "finished": tokenizer.eos_token_id in ids,
        }
        for ids in rows[:, batch.input_ids.shape[1] if causal else 1 :].tolist()
    ]


def _batch(model: Any, tokenizer: Any, examples: Sequence[Example]) -> dict[str, Tensor]:
    batch = encode(tokenizer, examples, model.config.is_encoder_decoder)
    return {name: tensor.to(model.device) for name, tensor in batch.items()}


def _padded(rows: list[list[int]], value: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows])
