"""How often a paired test finds a true gap, summed over every outcome: nothing is simulated."""

import numpy as np
from scipy.stats import binom


def mcnemar_power(n: int, first_only: float, second_only: float, alpha: float = 0.05) -> float:
    """The probability that the exact McNemar test on n questions gives p <= alpha.

    `first_only` is the probability that a question is answered rightly by the first taker alone.
    """
    disagree = first_only + second_only
    if min(first_only, second_only) < 0 or disagree > 1:
        raise ValueError(f"{first_only} and {second_only} cannot be shares of the same questions")
    if disagree == 0:
        return 0.0
    tosses = np.arange(n + 1)
    # For each number of disagreements, the most that the loser may win; -1 if no split will do.
    most = binom.ppf(alpha / 2, tosses, 0.5)
    most -= binom.cdf(most, tosses, 0.5) > alpha / 2
    share = first_only / disagree
    rejected = binom.cdf(most, tosses, share) + binom.cdf(most, tosses, 1 - share)
    return float(binom.pmf(tosses, n, disagree) @ rejected)
