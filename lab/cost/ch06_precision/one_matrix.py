"""What do fewer bits do to the numbers in one real matrix?

First the three floating-point formats: one weight taken apart, the gaps between numbers, and one
sum added up in many orders. Then the matrix is rounded to between eight and two bits, with a single
scale and with a scale for every 32 weights.
"""

import math
import random
from typing import Any

import torch
from safetensors import safe_open

from lab.cost.ch06_precision.floats import FORMATS, Format
from lab.kit.quantization import quantize, round_trip, stored_bytes
from lab.kit.roster import model_folder, roster_entry
from shelf import Lab

MATRIX = "model.layers.0.self_attn.q_proj.weight"
DTYPES = {"FP32": torch.float32, "FP16": torch.float16, "BF16": torch.bfloat16}
ORDERS = 200
BITS = [8, 6, 4, 3, 2]
GROUP = 32
EXAMPLE_BITS = 4

# Rounding is fixed by the floating-point standard, and means are taken in float64.
PRECISION = {"matrix": 1e-9, "formats": "0.000001%", "sum": 1e-9, "errors": 1e-9, "example": 1e-9}

FINDINGS = """
A sum of {sum.terms} terms is exactly {sum.exact:.4f}.
In {sum.orders} orders, BF16 gives from {formats.bf16.shuffled.low:.4f} to \
{formats.bf16.shuffled.high:.4f}.
Four bits move a weight by {errors.bits_4.single.mean:.3f} on average with one scale,
and by {errors.bits_4.grouped.mean:.3f} with a scale for each group.
"""


def take_apart(form: Format, value: float) -> dict[str, Any]:
    sign, exponent, fraction = form.fields(value)
    fields = {"sign": sign, "exponent": exponent, "fraction": fraction}
    return fields | {"bits": form.bits(value), "stored": form.nearest(value)}


def describe(form: Format, weights: torch.Tensor, terms: list[float], seed: int) -> dict[str, Any]:
    shuffler = random.Random(seed)
    totals = [form.add_up(sorted(terms, key=lambda _: shuffler.random())) for _ in range(ORDERS)]
    return {
        "name": form.name,
        "exponent_bits": form.exponent_bits,
        "fraction_bits": form.fraction_bits,
        "bias": form.bias,
        "largest": form.largest,
        "weight": take_apart(form, weights[0, 0].item()),
        "tenth": take_apart(form, 0.1),
        "spacing": {str(size): form.spacing(size) for size in (1, 16, 256)},
        "weights_changed": (weights.to(DTYPES[form.name]).float() != weights).sum(),
        "forwards": form.add_up(terms),
        "backwards": form.add_up(reversed(terms)),
        "shuffled": {"low": min(totals), "high": max(totals), "totals": totals},
    }


def rounding_errors(weights: torch.Tensor, bits: int, group: int | None) -> dict[str, Any]:
    rounded = round_trip(weights, bits, group)
    errors = (rounded.double() - weights.double()).abs()
    return {
        "mean": errors.mean(),
        "largest": errors.max(),
        "mean_over_sd": errors.mean() / weights.double().std(),
        "zeros": (rounded == 0).double().mean(),
        "bits_a_weight": 8 * stored_bytes(weights.numel(), bits, group) / weights.numel(),
    }


def one_group(weights: torch.Tensor, group: int | None) -> dict[str, Any]:
    """The matrix's first weights, with their codes under one scheme."""
    codes, scales = quantize(weights, EXAMPLE_BITS, group)
    rounded = round_trip(weights, EXAMPLE_BITS, group)
    return {"scale": scales[0, 0], "codes": codes[0, :GROUP], "rounded": rounded[0, :GROUP]}


def measure(lab: Lab) -> dict[str, Any]:
    first_file = min(model_folder("small").glob("*.safetensors"))
    with safe_open(first_file, "pt") as tensors:
        stored = tensors.get_tensor(MATRIX)
    weights = stored.float()
    # Multiplying two rows pair by pair and adding up is the step that a model repeats most.
    terms = (weights[0].double() * weights[1].double()).tolist()
    seed = lab.seed(0)
    return {
        "matrix": {
            "model": roster_entry("small")["name"],
            "stored_as": str(stored.dtype).removeprefix("torch."),
            "count": weights.numel(),
            "first": weights[0, 0],
            "sd": weights.double().std(),
            "largest": weights.abs().max(),
            "median_magnitude": weights.abs().median(),
        },
        "sum": {"terms": len(terms), "orders": ORDERS, "exact": math.fsum(terms)},
        "formats": {form.name.lower(): describe(form, weights, terms, seed) for form in FORMATS},
        "errors": {
            f"bits_{bits}": {
                "bits": bits,
                "single": rounding_errors(weights, bits, None),
                "grouped": rounding_errors(weights, bits, GROUP),
            }
            for bits in BITS
        },
        "example": {
            "weights": weights[0, :GROUP],
            "largest": weights[0, :GROUP].abs().max(),
            "single": one_group(weights, None),
            "grouped": one_group(weights, GROUP),
        },
    }


if __name__ == "__main__":
    Lab.main(measure)
