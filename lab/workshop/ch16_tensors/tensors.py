"""What is in a new tensor, and can a gradient be trusted?

We draw from three distributions, look inside memory that nobody has filled, and check the reverse
pass on a tiny model against nudging its weight by less and less.
"""

from typing import Any

import torch
from torch import Tensor

from shelf import Lab

DRAWS = 10_000
POISSON_RATE = 3.0
EDGES = {"normal": (-5, 5, 40), "uniform": (0, 1, 20), "poisson": (-0.5, 14.5, 15)}
MARKER, MARKED_SIZE, EMPTY_TRIALS = 7.0, 1000, 100
EXAMPLE = {"w": 0.5, "b": 1.0, "x": 3.0, "y": 4.0}
NUDGES = [10.0**-power for power in range(1, 13)]

# Processors round a float32 draw differently in its last place, about 1e-7, which could carry one
# over the edge of a bin. The rest is a few sums and products that the IEEE standard fixes exactly.
PRECISION = {
    "draws": 1e-5,
    "draws.*.counts[*]": 1,
    "poisson_rate": 1e-12,
    "passes": 1e-12,
    "nudges": "0.1%",
}
VARIES = ["empty.with_leftovers"]  # It depends on the system's memory allocator.
FINDINGS = """
Of {size:,d} normal draws, the mean is {draws.normal.mean:.3f} and the variance \
{draws.normal.variance:.3f}.
An empty tensor held leftovers in {empty.with_leftovers} of {empty.trials} trials.
The reverse pass gives the weight a slope of {passes.reverse.w:.1f}.
A nudge of {nudges[7].nudge:.1g} gives {nudges[7].float64.slope:.4f} in float64, and \
{nudges[7].float32.slope:.4f} in float32.
"""


def describe(name: str, values: Tensor) -> dict[str, Any]:
    low, high, bins = EDGES[name]
    return {
        "mean": values.double().mean(),
        "variance": values.double().var(),
        "lowest": values.min(),
        "highest": values.max(),
        "edges": torch.linspace(low, high, bins + 1),
        "counts": values.histc(bins, low, high).long(),
    }


def finds_leftovers() -> bool:
    """Fill a tensor with a marker, throw it away, and look for the marker in an empty one."""
    marked = torch.full((MARKED_SIZE,), MARKER)
    del marked
    return bool((torch.empty(MARKED_SIZE) == MARKER).any())


def both_passes() -> dict[str, Any]:
    w, b, x, y = (torch.tensor(value, requires_grad=True) for value in EXAMPLE.values())
    product = w * x
    prediction = product + b
    error = prediction - y
    loss = error**2
    nodes = {"w": w, "b": b, "product": product, "prediction": prediction, "error": error}
    slopes = torch.autograd.grad(loss, list(nodes.values()))
    return {
        "forward": EXAMPLE | {name: node.item() for name, node in (nodes | {"loss": loss}).items()},
        "reverse": {name: slope.item() for name, slope in zip(nodes, slopes, strict=True)},
    }


def nudged(nudge: float, dtype: torch.dtype, true_slope: float) -> dict[str, float]:
    w, b, x, y = (torch.tensor(value, dtype=dtype) for value in EXAMPLE.values())
    rise = ((w + nudge) * x + b - y) ** 2 - (w * x + b - y) ** 2
    slope = rise.item() / nudge
    return {"slope": slope, "error": abs(slope - true_slope)}


def measure(lab: Lab) -> dict[str, Any]:
    draws = {
        "normal": torch.randn(DRAWS),
        "uniform": torch.rand(DRAWS),
        "poisson": torch.poisson(torch.full((DRAWS,), POISSON_RATE)),
    }
    leftovers = sum(finds_leftovers() for _ in range(EMPTY_TRIALS))
    passes = both_passes()
    formats = {"float32": torch.float32, "float64": torch.float64}
    return {
        "size": DRAWS,
        "poisson_rate": POISSON_RATE,
        "draws": {name: describe(name, values) for name, values in draws.items()},
        "empty": {"trials": EMPTY_TRIALS, "with_leftovers": leftovers},
        "passes": passes,
        "nudges": [
            {"nudge": nudge}
            | {name: nudged(nudge, kind, passes["reverse"]["w"]) for name, kind in formats.items()}
            for nudge in NUDGES
        ],
    }


if __name__ == "__main__":
    Lab.main(measure)
