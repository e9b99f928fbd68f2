"""How many seconds does each size of model take to write a token, and to read one?

Every model does the same work, after a warm-up, several times over. Loading is not timed.
"""

from functools import partial
from typing import Any

import torch

from lab.cost.ch07_quantization.workload import (
    read_tokens,
    seconds_taken,
    untrained_model,
    warmed_up_writer,
    write_tokens,
)
from lab.kit.devices import choose_device
from lab.kit.models import load_config, load_model
from lab.kit.roster import SIZES, roster_entry
from lab.kit.stats.repeats import summarise
from shelf import Lab

FORMATS = {"fp32": torch.float32, "bf16": torch.bfloat16}
WRITTEN_TOKENS = 20
READ_TOKENS = 64
REPEATS = 5
PROBE_TOKENS = 2

# Medians have lain within 23% of their fastest run, and a single run has taken twice as long.
# That is the spread within one sitting. On a virtual machine, another sitting has moved a median
# by a factor of two, so the times are also listed as varying.
PRECISION = {"models": "30%", "models.*.*.*.high": "100%", "models.*.*.*.runs[*]": "100%"}
VARIES = ["models.*.*.write", "models.*.*.read"]

FINDINGS = """
Median seconds to write a token in FP32, and to read one:
Small: {models.small.fp32.write.median:.2g} and {models.small.fp32.read.median:.2g}.
Medium: {models.medium.fp32.write.median:.2g} and {models.medium.fp32.read.median:.2g}.
Large: {models.large.fp32.write.median:.2g} and {models.large.fp32.read.median:.2g}.
"""


def device_for_all() -> str:
    """One device for every model, or the times would compare devices and not sizes."""
    largest = untrained_model(load_config(SIZES[-1]).to_dict(), torch.float32, torch.device("meta"))
    return choose_device(weight_bytes=largest.get_memory_footprint()).type


def time_model(role: str, device: str, format_name: str) -> dict[str, Any]:
    model, _ = load_model(role, FORMATS[format_name], device)
    # The first passes also fetch the weights from disk and prepare the library's routines.
    write = warmed_up_writer(model, WRITTEN_TOKENS)
    read = partial(read_tokens, model, READ_TOKENS)
    read()
    return {
        "parameters": model.num_parameters(),
        "bytes": sum(weights.nbytes for weights in model.parameters()),
        "write": summarise([seconds_taken(write) / WRITTEN_TOKENS for _ in range(REPEATS)]),
        "read": summarise([seconds_taken(read) / READ_TOKENS for _ in range(REPEATS)]),
    }


def measure(lab: Lab) -> dict[str, Any]:
    device, models = device_for_all(), {}
    for role in SIZES:
        timed = lab.each(f"{role} model", FORMATS, partial(time_model, role, device))
        models[role] = {
            "name": roster_entry(role)["name"],
            **dict(zip(FORMATS, timed, strict=True)),
        }
    return {
        "written_tokens": WRITTEN_TOKENS,
        "read_tokens": READ_TOKENS,
        "repeats": REPEATS,
        "threads": torch.get_num_threads(),
        "models": models,
    }


def probe(lab: Lab) -> dict[str, Any]:
    model, _ = load_model("small")
    return {"tokens": write_tokens(model, PROBE_TOKENS)}


if __name__ == "__main__":
    Lab.main(measure, probe)
