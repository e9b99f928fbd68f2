"""Which device a lab runs on."""

import os
import sys

import torch

from shelf import Unavailable
from shelf.recording.lab import DEVICE_VARIABLE
from shelf.recording.provenance import note

# An allowance for what a run holds beside the weights: a batch's activations, logits and cache.
WORKING_SHARE, WORKING_BYTES = 0.2, 2**29


def choose_device(requested: str | None = None, weight_bytes: int = 0) -> torch.device:
    """The device asked for here or with `--device`, or else a GPU that can do the work.

    Left to choose, it takes the CPU when the GPU is too old, or too small for `weight_bytes`.
    """
    name = requested or os.getenv(DEVICE_VARIABLE, "auto")
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, found in present.items() if found)
        if obstacle := _obstacle(name, weight_bytes * (1 + WORKING_SHARE) + WORKING_BYTES):
            print(f"using the CPU: {obstacle}", file=sys.stderr)
            name = "cpu"
    elif not present.get(name):
        raise Unavailable(f"this machine has no {name} device that torch can use")
    elif obstacle := _obstacle(name, weight_bytes):
        raise Unavailable(f"{obstacle}; use `--device cpu`")
    note("machine", "device", name)
    if name == "cuda":
        # Left on, cuDNN's convolutions and LSTMs keep 10 of float32's 23 bits of fraction.
        torch.backends.cudnn.allow_tf32 = False
        note("machine", "accelerator", torch.cuda.get_device_name())
        note("machine", "driver", _driver())
    return torch.device(name)


def synchronise(device: torch.device) -> None:
    """Wait for queued work. Without this, a clock on a GPU times only the queueing."""
    if device.type != "cpu":
        torch.accelerator.synchronize(device)


def _obstacle(name: str, needed: float) -> str | None:
    """Why a device that is present cannot do work that needs so many bytes."""
    if name == "cpu":
        return None
    try:
        # torch calls a card available even if it was built with no code for that card.
        torch.ones(1, device=name).add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        return f"this build of torch cannot compute on the {name} device ({cause})"
    free = _free_bytes(name)
    if free < needed:
        return f"the {name} device has {free / 1e9:.1f} GB free, and {needed / 1e9:.1f} are needed"
    return None


def _free_bytes(name: str) -> int:
    if name == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    # The driver counts as taken what torch keeps from models that have since been dropped.
    kept_for_reuse = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    return torch.cuda.mem_get_info()[0] + kept_for_reuse


def _driver() -> str:
    """torch calls an AMD card "cuda" too, and NVML knows only NVIDIA's."""
    if torch.version.hip:
        return f"ROCm (HIP {torch.version.hip})"
    import pynvml

    try:
        pynvml.nvmlInit()
        version = pynvml.nvmlSystemGetDriverVersion()
    except pynvml.NVMLError:
        version = "unknown"
    return f"{version} (CUDA {torch.version.cuda})"
