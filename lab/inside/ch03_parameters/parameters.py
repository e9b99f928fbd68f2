"""Where in a model are its parameters, and what do they look like?

For each size we count the numbers in the weight files, derive the same count from the config, and
compare it with the size on disk. Then we open one matrix of the small model.
"""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np
from safetensors import safe_open

from lab.inside.ch03_parameters.architecture import Architecture, count_by_part, stored_shapes
from lab.kit.roster import SIZES, model_folder, roster_entry
from shelf import Lab

FIRST_LAYER = "model.layers.0."
MATRIX = FIRST_LAYER + "self_attn.q_proj.weight"
BITS = {"float32": 32, "bfloat16": 16, "float16": 16}
BIN_WIDTH = 0.125
FAR = 4  # A weight this many standard deviations from the mean counts as far out.

# The weights are read, not computed, and float64 sums over them agree to far better than this.
PRECISION = {"matrix": 1e-9}

FINDINGS = """
The small model's files hold {models.small.total:,d} parameters.
Its config gives {models.small.derived_total:,d}.
The table holds {models.small.counted.table / models.small.total:.0%} of them,
and {models.large.counted.table / models.large.total:.0%} in the large model.
"""


def count(role: str) -> dict[str, Any]:
    folder = model_folder(role)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    architecture, shapes = Architecture.from_config(config), stored_shapes(folder)
    counted, files = count_by_part(shapes), list(folder.glob("*.safetensors"))
    header_bytes = 0
    for path in files:
        with path.open("rb") as file:  # Its first eight bytes give the length of the header.
            header_bytes += 8 + int.from_bytes(file.read(8), "little")
    return {
        "name": roster_entry(role)["name"],
        "config": asdict(architecture) | {"kv_width": architecture.kv_width},
        "tensors": len(shapes),
        "counted": counted,
        "total": sum(counted.values()),
        "derived": architecture.parameters(),
        "derived_total": sum(architecture.parameters().values()),
        "bits": BITS[config.get("dtype") or config["torch_dtype"]],
        "file_bytes": sum(path.stat().st_size for path in files),
        "header_bytes": header_bytes,
    }


def first_layer(role: str) -> dict[str, Any]:
    return {
        name.split(".")[-2]: {"shape": " × ".join(map(str, shape)), "count": math.prod(shape)}
        for name, shape in stored_shapes(model_folder(role)).items()
        if name.startswith(FIRST_LAYER) and name.endswith(".weight")
    }


def describe_matrix(role: str) -> dict[str, Any]:
    first_file = min(model_folder(role).glob("*.safetensors"))
    with safe_open(first_file, framework="pt") as file:
        weights = file.get_tensor(MATRIX).double().numpy()
    mean, sd = weights.mean(), weights.std()
    distances = np.abs(weights - mean) / sd
    bins_a_side = math.floor(np.abs(weights).max() / BIN_WIDTH) + 1
    counts, edges = np.histogram(weights, np.arange(-bins_a_side, bins_a_side + 1) * BIN_WIDTH)
    return {
        "name": MATRIX,
        "rows": weights.shape[0],
        "columns": weights.shape[1],
        "count": weights.size,
        "first": weights[0, :4],
        "mean": mean,
        "sd": sd,
        "lowest": weights.min(),
        "highest": weights.max(),
        "median_magnitude": np.median(np.abs(weights)),
        "within_one_sd": (distances <= 1).sum(),
        "far_sds": FAR,
        "far": (distances > FAR).sum(),
        # What a bell curve with the same mean and standard deviation would give.
        "bell": {
            "within_one_sd": weights.size * math.erf(1 / math.sqrt(2)),
            "far": weights.size * math.erfc(FAR / math.sqrt(2)),
        },
        "histogram": {"edges": edges, "counts": counts},
    }


def measure(lab: Lab) -> dict[str, Any]:
    return {
        "models": {role: count(role) for role in SIZES},
        "first_layer": first_layer("small"),
        "matrix": describe_matrix("small"),
    }


def probe(lab: Lab) -> dict[str, Any]:
    return count("small")


if __name__ == "__main__":
    Lab.main(measure, probe)
