"""Is one step of gradient descent right, where does a naive loss break, and do other rules help?

One step on two examples; our own sigmoid and softmax against the library's; then four
optimizers, each at five learning rates, on two surfaces that can be drawn.
"""

from functools import partial
from statistics import mean
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from lab.kit.training import primitives
from lab.kit.training.bag_of_words import Bags
from lab.kit.training.logistic import Classifier, train
from lab.workshop.ch17_logistic_regression.optimizers import RULES, Surface, descend
from shelf import Lab

START, STEPS = (-2.0, -1.5), 100
RATES = (0.01, 0.03, 0.1, 0.3, 1.0)
MAP_X, MAP_Y = np.linspace(-2.5, 2.5, 61), np.linspace(-2, 2, 49)

# All but the naive loss is float64, and the descents use only operations that the IEEE standard
# rounds alike everywhere. The gaps from the library are themselves rounding error.
PRECISION = {"step": 1e-7, "map": 1e-7, "bowl": 1e-7, "camel": 1e-7, "library_gaps": 1e-13}
FINDINGS = """
One step takes the loss from {step.before.loss:.4f} to {step.after.loss:.4f}.
The naive loss is infinite from a logit of {naive_fails_at.float32} in float32, and \
{naive_fails_at.float64} in float64.
At its best rate on the bowl, plain descent has a mean loss of \
{bowl.rules.GD.tuned.mean_loss:.2g}, and Adam {bowl.rules.Adam.tuned.mean_loss:.2g}.
"""


def bowl(point: Tensor) -> Tensor:
    x, y = point
    return x * x + 4 * y * y


def camel(point: Tensor) -> Tensor:
    x, y = point
    xx, yy = x * x, y * y
    return (4 - 2.1 * xx + xx * xx / 3) * xx + x * y + (4 * yy - 4) * yy


def one_step() -> dict[str, Any]:
    bags = Bags(csr_array(np.eye(2)), np.array([1.0, 0.0]))
    start = torch.tensor([0.2, -0.1], dtype=torch.float64)
    run = train(bags, bags, rate=0.1, batch=2, epochs=1, start=start)
    slopes, bias_slope = Classifier(start).gradients(bags)
    return {
        "before": {"weights": start, "loss": run.epochs[0]["train"]["loss"]},
        "probabilities": primitives.sigmoid(start),
        "gradient": {"weights": slopes, "bias": bias_slope},
        "after": vars(run.model) | {"loss": run.epochs[1]["train"]["loss"]},
    }


def library_gaps() -> dict[str, Any]:
    """The largest disagreement, in value or derivative, over logits from -100 to 100."""
    z = torch.arange(-100, 100.5, 0.5, dtype=torch.float64, requires_grad=True)
    labels, two = (torch.arange(len(z)) % 2).double(), torch.stack([-z / 2, z / 2], dim=-1)
    binary_loss = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    both = {
        "sigmoid": (primitives.sigmoid(z), z.sigmoid()),
        "softmax": (primitives.softmax(two)[:, 1], two.softmax(-1)[:, 1]),
        "sigmoid loss": (primitives.sigmoid_loss(z, labels), binary_loss(z, labels)),
        "softmax loss": (
            primitives.softmax_loss(two, labels.long()),
            functional.cross_entropy(two, labels.long(), reduction="none"),
        ),
    }
    gaps = {}
    for name, (ours, theirs) in both.items():
        (slopes,) = torch.autograd.grad((ours - theirs).sum(), z, retain_graph=True)
        gaps[name] = {"value": (ours - theirs).abs().max().item(), "slope": slopes.abs().max()}
    return gaps


def first_infinite_loss(dtype: torch.dtype) -> int:
    """The lowest whole logit at which the naive loss for the label 0 is infinite."""
    z = torch.arange(100, dtype=dtype)
    return int(z[(1 - 1 / (1 + (-z).exp())).log().isinf()][0])


def explore(surface: Surface) -> dict[str, Any]:
    rules = {}
    for name, new_rule in RULES.items():
        runs = {rate: descend(surface, START, new_rule(), rate, STEPS) for rate in RATES}
        finished = {rate: run for rate, run in runs.items() if not run.diverged}
        # The mean over the whole path rewards getting low soon, and staying there.
        best = min(finished, key=lambda rate: mean(finished[rate].losses))
        rules[name] = {
            "same": {"rate": RATES[0]} | vars(runs[RATES[0]]),
            "tuned": {"rate": best, "mean_loss": mean(runs[best].losses)} | vars(runs[best]),
            "diverged": len(runs) - len(finished),
            "first_steps": {str(rate): run.points[:3] for rate, run in runs.items()},
        }
    heights = surface(torch.from_numpy(np.stack(np.meshgrid(MAP_X, MAP_Y))))
    return {"rules": rules, "heights": heights.round(decimals=3)}


def measure(lab: Lab) -> dict[str, Any]:
    return {
        "step": one_step(),
        "library_gaps": library_gaps(),
        "naive_fails_at": {
            "float32": first_infinite_loss(torch.float32),
            "float64": first_infinite_loss(torch.float64),
        },
        "steps": STEPS,
        "map": {"x": MAP_X, "y": MAP_Y},
        "bowl": explore(bowl),
        "camel": explore(camel),
    }


if __name__ == "__main__":
    Lab.main(measure)
