"""The sixteen values of NF4, which crowd near zero as a model's weights do."""

from statistics import NormalDist

import numpy as np

# The furthest quantile that bitsandbytes uses. The quantile at 1 would be infinite.
OUTERMOST = 0.9677083


def nf4_levels() -> np.ndarray:
    """Normal quantiles, scaled to run from -1 to 1: seven below zero, zero itself, eight above."""
    shares = [*np.linspace(1 - OUTERMOST, 0.5, 8), *np.linspace(0.5, OUTERMOST, 9)[1:]]
    quantiles = np.array([NormalDist().inv_cdf(share) for share in shares])
    return quantiles / quantiles.max()
