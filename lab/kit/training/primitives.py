"""Sigmoid, softmax and their losses from exp, log and sums, in a form that autograd can follow.

Each subtracts the largest logit first. That shift cancels, so it is detached: no gradient need
flow through it, and none is lost at the corner where two logits tie.
"""

from torch import Tensor


def sigmoid(logits: Tensor) -> Tensor:
    """The softmax of the two logits 0 and z, for the second."""
    largest = logits.detach().clamp(min=0)
    strength = (logits - largest).exp()
    return strength / (strength + (-largest).exp())


def sigmoid_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Minus the log of the probability given to each label, 0 or 1, straight from its logit."""
    largest = logits.detach().clamp(min=0)
    return largest - labels * logits + ((logits - largest).exp() + (-largest).exp()).log()


def softmax(logits: Tensor) -> Tensor:
    strengths = _shifted(logits).exp()
    return strengths / strengths.sum(-1, keepdim=True)


def softmax_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """Minus the log of the probability that each row of logits gives to its class."""
    shifted = _shifted(logits)
    return shifted.exp().sum(-1).log() - shifted.gather(-1, classes[..., None])[..., 0]


def _shifted(logits: Tensor) -> Tensor:
    return logits - logits.detach().amax(-1, keepdim=True)
