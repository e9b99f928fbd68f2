"""Is one model really better than another, and how many questions does it take to tell?

Every comparison is paired: both sides answered the same questions. Models are compared by the text
procedure, the standard harness's own. Then the rule is changed, to see what that does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kit.procedures import is_correct
from lab.kit.roster import SIZES
from lab.kit.stats import statistics
from lab.measuring.ch13_measuring_the_measurement.exact_power import mcnemar_power
from shelf import Lab

RULE = "text"
OTHER_RULES = ("letter", "text_normalised")
PAIRS = [("medium", "small"), ("large", "medium"), ("large", "small")]
SHORT = 20
ALPHA = 0.05
POWER_SIZES = [10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000]

# Arithmetic on marks, which are exact (see the lab `marks`).
PRECISION = {"*": 1e-9}

FINDINGS = """
Gaps in accuracy on ARC, with the exact McNemar test:
  medium minus small: {arc.medium_small.gap:+.1%}, p = {arc.medium_small.p:.2g}
  large minus medium: {arc.large_medium.gap:+.1%}, p = {arc.large_medium.p:.2g}
A short test would find the first gap with power {power.medium_small.at_short:.1%}.
"""


def compare(first: NDArray, second: NDArray) -> dict[str, Any]:
    """The gap between two lists of marks, its errors, and the exact McNemar test."""
    table = statistics.two_by_two(first, second)
    n, error = len(first), statistics.paired_se(first, second)
    return table._asdict() | {
        "gap": first.mean() - second.mean(),
        "paired_se": error,
        "unpaired_se": statistics.unpaired_se(first, second),
        "variance": n * error**2,
        "detectable_gap": statistics.detectable_gap(n, n * error**2),
        "p": statistics.mcnemar(table.first_only, table.second_only),
    }


def short_tests(first: NDArray, second: NDArray) -> dict[str, Any]:
    """What each run of twenty questions would have said about the same two models."""
    tests = list(map(compare, first.reshape(-1, SHORT), second.reshape(-1, SHORT)))
    leads = np.array([test["first_only"] - test["second_only"] for test in tests])
    significant = np.array([test["p"] <= ALPHA for test in tests])
    return {
        "leads": leads,
        "significant": significant,
        "ahead": (leads > 0).sum(),
        "level": (leads == 0).sum(),
        "behind": (leads < 0).sum(),
        "found": significant.sum(),
    }


def power(pair: dict[str, Any], n: int) -> dict[str, Any]:
    """Exact power, supposing that the table of n questions is the truth about all questions."""
    shares = pair["first_only"] / n, pair["second_only"] / n
    result = {
        "at_short": mcnemar_power(SHORT, *shares, ALPHA),
        "at_long": mcnemar_power(n, *shares, ALPHA),
        "curve": [mcnemar_power(size, *shares, ALPHA) for size in POWER_SIZES],
    }
    if not pair["gap"]:
        return result
    needed = statistics.questions_needed(pair["gap"], pair["variance"], ALPHA)
    return result | {"needed": needed, "at_needed": mcnemar_power(needed, *shares, ALPHA)}


def measure(lab: Lab) -> dict[str, Any]:
    exam = lab.result("exam")

    def marks(role: str, bank: str = "arc", rule: str = RULE) -> NDArray:
        return np.array([is_correct(item, rule) for item in exam[role][bank]])

    result: dict[str, Any] = {
        bank: {
            f"{a}_{b}": {"name": f"{a} − {b}"} | compare(marks(a, bank), marks(b, bank))
            for a, b in PAIRS
        }
        for bank in ("statistics", "arc")
    }
    n, close = len(marks("small")), result["arc"]["medium_small"]
    return result | {
        "one_reversed": statistics.mcnemar(close["first_only"] - 1, close["second_only"] + 1),
        "short_tests": {f"{a}_{b}": short_tests(marks(a), marks(b)) for a, b in PAIRS},
        "power_sizes": POWER_SIZES,
        "power": {name: power(pair, n) for name, pair in result["arc"].items()},
        "text_against": {
            rule: {role: compare(marks(role), marks(role, rule=rule)) for role in SIZES}
            for rule in OTHER_RULES
        },
        "by_rule": {
            rule: compare(marks("medium", rule=rule), marks("small", rule=rule))
            for rule in OTHER_RULES
        },
    }


if __name__ == "__main__":
    Lab.main(measure)
