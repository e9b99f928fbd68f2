"""What a fine-tuned model costs in time, memory and disk."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab.kit.devices import synchronise
from lab.workshop.ch20_audience.adapters import base_tensors, four_bit_layers


@contextmanager
def timed(model: Any, seconds: dict[str, float], stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    synchronise(model.device)
    seconds[stage] = time.perf_counter() - started


def sizes(model: Any, saved_adapters: Path) -> dict[str, Any]:
    packed = four_bit_layers(model)
    return {
        "four_bit_layers": len(packed),
        "four_bit_weights": sum(layer.in_features * layer.out_features for layer in packed),
        "first_layer": {"inputs": packed[0].in_features, "outputs": packed[0].out_features},
        "base_bytes": base_bytes(model),
        "adapter_bytes": (saved_adapters / "adapter_model.safetensors").stat().st_size,
    }


def base_bytes(model: Any) -> int:
    return sum(tensor.nbytes for tensor in base_tensors(model))


def peak_bytes() -> int:
    """The most main memory that this process has held. A GPU's own memory is not counted."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
