"""How many joules does a GPU board draw while each size of model writes a token?

Each model is loaded and warmed up. Then the board is metered at rest and at work, in turn, several
times. Every model writes the same number of tokens. If the weights cannot be had, the same
architectures are built with random weights, and the result says so.
"""

import json
import time
from functools import partial
from typing import Any

import torch

from lab.cost.ch07_quantization.meter import NOT_SEEN, Meter, open_meter
from lab.cost.ch07_quantization.workload import board_uuid, untrained_model, warmed_up_writer
from lab.kit.devices import choose_device
from lab.kit.models import load_model, note_weights
from lab.kit.roster import SIZES, model_folder, roster_entry
from lab.kit.stats.repeats import summarise
from shelf import Lab, Unavailable

DTYPE = torch.bfloat16
WRITTEN_TOKENS = 256
REPEATS = 5
SETTLE_SECONDS = 3  # A board keeps its clocks high for a while after work.
IDLE_SECONDS = 3

# Provisional: the timing lab's tolerance. Set it from the spread of the first real runs.
PRECISION = {"models": "30%"}
VARIES = ["models", "method", "weights"]

FINDINGS = """
Median joules a token on the board, by its {method}, with {weights}:
Small: {models.small.joules.median:.2g}.
Medium: {models.medium.joules.median:.2g}.
Large: {models.large.joules.median:.2g}.
"""


def have_weights() -> bool:
    try:
        return all(any(model_folder(role).glob("*.safetensors")) for role in SIZES)
    except Unavailable:
        return False


def build(lab: Lab, role: str, device: torch.device) -> Any:
    shapes = json.loads(lab.input("architectures.json").read_bytes())
    repository = roster_entry(role)["id"]
    if repository not in shapes:
        raise Unavailable(f"no weights for {repository}, and inputs/architectures.json lacks it")
    model = untrained_model(shapes[repository], DTYPE, device)
    note_weights(role, model)
    return model


def meter_model(meter: Meter, model: Any) -> dict[str, Any]:
    write = warmed_up_writer(model, WRITTEN_TOKENS)
    write()
    runs = []
    for _ in range(REPEATS):
        time.sleep(SETTLE_SECONDS)
        idle = meter.read(partial(time.sleep, IDLE_SECONDS))
        busy = meter.read(write)
        runs.append(
            {
                "idle_watts": idle.watts,
                "busy_watts": busy.watts,
                "seconds": busy.seconds / WRITTEN_TOKENS,
                "joules": busy.joules / WRITTEN_TOKENS,
                "joules_above_idle": busy.above(idle) / WRITTEN_TOKENS,
            }
        )
    return {quantity: summarise([run[quantity] for run in runs]) for quantity in runs[0]}


def measure(lab: Lab) -> dict[str, Any]:
    device = choose_device()
    with open_meter(board_uuid(device)) as meter:
        trained = have_weights()
        models = {}
        for role in SIZES:
            model = load_model(role, DTYPE, device.type)[0] if trained else build(lab, role, device)
            models[role] = {"name": roster_entry(role)["name"]} | meter_model(meter, model)
            del model
    return {
        "weights": "trained weights" if trained else "random weights, built from the configs",
        "method": meter.method,
        "not_seen": NOT_SEEN,
        "written_tokens": WRITTEN_TOKENS,
        "repeats": REPEATS,
        "models": models,
    }


if __name__ == "__main__":
    Lab.main(measure)
