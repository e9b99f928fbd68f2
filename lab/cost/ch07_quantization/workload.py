"""Equal amounts of work for any causal language model, for a clock or a meter to measure."""

import shutil
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from lab.kit.devices import synchronise
from shelf import Unavailable
from shelf.recording.provenance import note

WARM_UP_TOKENS = 2


@torch.inference_mode()
def write_tokens(model: Any, count: int, cache: str = "dynamic") -> list[int]:
    """Write exactly `count` tokens greedily, one pass each, and wait for the device to finish.

    The prompt is one token and the model may not stop early, so every model does the same job.
    """
    prompt = torch.ones(1, 1, dtype=torch.long, device=model.device)
    exactly = {"min_new_tokens": count, "max_new_tokens": count}
    output = model.generate(
        prompt, attention_mask=prompt, do_sample=False, cache_implementation=cache, **exactly
    )
    synchronise(model.device)
    return list(output[0, 1:].tolist())


def warmed_up_writer(model: Any, count: int) -> Callable[[], list[int]]:
    """The job of writing `count` tokens, with all that is done only once already done.

    A GPU finishes each small step of one token sooner than Python can send it the next, so a
    clock would time Python. Given a cache of fixed size, transformers records the whole pass as
    a CUDA graph, which the card then replays by itself.
    """
    if not can_replay(model.device):
        write_tokens(model, WARM_UP_TOKENS)
        return partial(write_tokens, model, count)
    note("machine", "cuda_graphs", True)
    torch.compiler.reset()  # Lets go of the graphs of the model before.
    write_tokens(model, count, "static")
    return partial(write_tokens, model, count, "static")


def can_replay(device: torch.device) -> bool:
    """Recording needs Triton, which needs a C compiler and a card from Ampere on."""
    return (
        device.type == "cuda"
        and torch.cuda.get_device_capability(device) >= (8, 0)
        and find_spec("triton") is not None
        and any(map(shutil.which, ("gcc", "clang")))
    )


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
    if torch.version.hip:
        raise Unavailable("the meter reads an NVIDIA GPU, and this one is AMD's")
    return f"GPU-{torch.cuda.get_device_properties(device).uuid}"
