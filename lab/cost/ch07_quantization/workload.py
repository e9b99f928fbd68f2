"""Equal amounts of work for any causal language model, for a clock or a meter to measure."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from lab.kit.devices import synchronise
from shelf import Unavailable


@torch.inference_mode()
def write_tokens(model: Any, count: int) -> list[int]:
    """Write exactly `count` tokens greedily, one pass each, and wait for the device to finish.

    The prompt is one token and the model may not stop early, so every model does the same job.
    """
    prompt = torch.ones(1, 1, dtype=torch.long, device=model.device)
    output = model.generate(
        prompt, attention_mask=prompt, do_sample=False, min_new_tokens=count, max_new_tokens=count
    )
    synchronise(model.device)
    return list(output[0, 1:].tolist())


@torch.inference_mode()
def read_tokens(model: Any, count: int) -> None:
    """Read a prompt of `count` tokens in one pass, and wait for the device to finish."""
    model(torch.arange(count, device=model.device)[None], logits_to_keep=1)
    synchronise(model.device)


def seconds_taken(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def untrained_model(shape: Mapping[str, Any], dtype: torch.dtype, device: torch.device) -> Any:
    """A model with the given config and random weights: the same sums, with no download."""
    with device:
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**shape), dtype=dtype)
    return model.eval().requires_grad_(False)


def board_uuid(device: torch.device) -> str:
    """The name by which NVML knows the board that `device` runs on."""
    if device.type != "cuda":
        raise Unavailable(
            f"the meter reads an NVIDIA GPU, and this run's device is the {device.type.upper()}"
        )
    return f"GPU-{torch.cuda.get_device_properties(device).uuid}"
