"""From scores to probabilities, by hand."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def softmax(logits: ArrayLike, temperature: float = 1.0) -> Floats:
    """Probabilities along the last axis. A logit of minus infinity gets a probability of zero."""
    if not 0 < temperature < np.inf:
        raise ValueError(f"temperature must be finite and above 0, not {temperature}")
    scores = np.asarray(logits, dtype=np.float64)
    largest = scores.max(axis=-1, keepdims=True)
    if not np.isfinite(largest).all():
        raise ValueError("logits need a finite largest value, and no NaN")
    # Only the gaps matter. With the largest at 0 no strength is above 1, so none can overflow.
    strengths = np.exp((scores - largest) / temperature)
    return strengths / strengths.sum(axis=-1, keepdims=True)
