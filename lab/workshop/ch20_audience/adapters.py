"""A frozen four-bit model with LoRA adapters on it."""

import hashlib
import logging
import os
from dataclasses import dataclass
from typing import Any

import peft
import torch
import transformers
from torch import Tensor

from lab.kit.devices import choose_device
from lab.kit.models import forget_generation_settings, load_config, load_tokenizer, note_weights
from lab.kit.roster import model_folder
from shelf.recording.provenance import note, notes

# bitsandbytes would fetch and run the newest of these, on some CPUs and on Macs.
HUB_KERNELS = ("quantization-bitsandbytes", "bitsandbytes-mps")


@dataclass(frozen=True)
class Recipe:
    role: str
    targets: tuple[str, ...]  # The names of the layers that get an adapter.
    learning_rate: float
    epochs: int
    rank: int
    scale: int  # Multiplies BA. PEFT asks for it as lora_alpha / rank.
    batch: int
    four_bit: bool = True
    dtype: str = "bfloat16"
    seed: int = 0


def load_adaptable(recipe: Recipe) -> tuple[Any, Any]:
    """The frozen model with new adapters, and its tokenizer."""
    refuse_hub_kernels()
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
        use_kernels=False,  # On a GPU, transformers would fetch kernels at no fixed revision.
    )
    forget_generation_settings(base)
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
    tokenizer = load_tokenizer(recipe.role)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return peft.get_peft_model(base, adapters).eval(), tokenizer


def refuse_hub_kernels() -> None:
    """Say that the kernels are local, where there is none, so that bitsandbytes uses its own code.

    It looks for one as it is imported, so this must come first.
    """
    nowhere = [f"kernels-community/{name}={os.devnull}" for name in HUB_KERNELS]
    os.environ.setdefault("LOCAL_KERNELS", ":".join(nowhere))
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)


def four_bit_layers(model: Any) -> list[Any]:
    from bitsandbytes.nn import Linear4bit  # Late, for the sake of `refuse_hub_kernels`.

    return [layer for layer in model.modules() if isinstance(layer, Linear4bit)]


def base_tensors(model: Any) -> list[Tensor]:
    """All that the base model stores: its weights, packed or not, and each block's scale."""
    weights = [weight.data for name, weight in model.named_parameters() if "lora_" not in name]
    return weights + [layer.weight.quant_state.absmax for layer in four_bit_layers(model)]


def base_digest(model: Any) -> str:
    digest = hashlib.sha256()
    for tensor in base_tensors(model):
        digest.update(tensor.cpu().contiguous().view(torch.uint8).numpy())
    return digest.hexdigest()
