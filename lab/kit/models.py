"""Causal language models, by role."""

from typing import Any

import torch
import transformers

from lab.kit.devices import choose_device
from lab.kit.roster import model_folder
from shelf.recording.provenance import note, notes

_SPECIAL_TOKENS = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")

transformers.logging.disable_progress_bar()


def load_tokenizer(role: str) -> Any:
    return transformers.AutoTokenizer.from_pretrained(model_folder(role, weights=False))


def load_config(role: str) -> Any:
    return transformers.AutoConfig.from_pretrained(model_folder(role, weights=False))


def load_model(
    role: str, dtype: torch.dtype = torch.float32, device: str | None = None
) -> tuple[Any, Any]:
    """The model in evaluation mode with gradients off, and its tokenizer."""
    model = transformers.AutoModelForCausalLM.from_pretrained(model_folder(role), dtype=dtype)
    return make_ready(role, model, device), load_tokenizer(role)


def make_ready(role: str, model: Any, device: str | None = None) -> Any:
    """Any kind of loaded model: frozen, on a device with room for it, and noted for the Shelf."""
    model.to(choose_device(device, sum(weights.nbytes for weights in model.parameters())))
    forget_generation_settings(model)
    note_weights(role, model)
    return model.eval().requires_grad_(False)


def forget_generation_settings(model: Any) -> None:
    """Keep only the special tokens of a model's generation config, so that greedy is greedy.

    `generate` takes from that config whatever a call leaves unset, such as a repetition penalty.
    """
    if published := getattr(model, "generation_config", None):
        tokens = {name: getattr(published, name) for name in _SPECIAL_TOKENS}
        model.generation_config = transformers.GenerationConfig(**tokens)


def note_weights(role: str, model: Any) -> None:
    """Record a loaded model's parameter count, dtype and device for the Shelf."""
    weights = list(model.parameters())
    note("dtypes", str(weights[0].dtype).removeprefix("torch."), True)
    if role in notes.get("models", {}):
        count = sum(weight.numel() for weight in weights)
        found = {"parameters": count, "device": weights[0].device.type}
        note("models", role, notes["models"][role] | found)
