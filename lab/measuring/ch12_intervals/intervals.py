"""How far could a score be from the truth, and which interval says so honestly?

First the thousand ARC questions are dealt into tests of twenty, to watch a score move. Then four
kinds of interval are put on the real scores, and the coverage of each is computed exactly.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kit.procedures import is_correct
from lab.kit.roster import SIZES
from lab.kit.stats.statistics import bootstrap, plus_four, wald, wilson
from lab.measuring.ch12_intervals.coverage import coverage, ideal_bootstrap
from shelf import Lab

RULE = "text"
SHORT, LONG = 20, 1000
RESAMPLES = 10_000
SEED = 0
METHODS = {"wald": wald, "wilson": wilson, "plus_four": plus_four, "bootstrap": ideal_bootstrap}
# True accuracies from 2.25% to 97.75%. None is a possible score, so none sits on an interval's end.
TRUTHS = np.arange(22.5, 978, 5) / 1000

# Arithmetic on marks, which are exact (see the lab `marks`). The long lists are stored rounded.
PRECISION = {
    "statistics": 1e-9,
    "arc": 1e-9,
    "short_tests": 1e-9,
    "running": 1e-5,
    "coverage": 1e-6,
}

FINDINGS = """
The small model's 95% Wilson interval is
  {statistics.small.wilson.low:.1%} to {statistics.small.wilson.high:.1%} on the statistics bank,
  and {arc.small.wilson.low:.1%} to {arc.small.wilson.high:.1%} on ARC.
On short tests Wald's interval holds the truth {coverage.short.wald.mean:.1%} of the time,
and Wilson's {coverage.short.wilson.mean:.1%}, averaged over true accuracies.
"""


def four_intervals(marks: NDArray, seed: int) -> dict[str, Any]:
    """One score, with each kind of interval around it."""
    right, n = int(marks.sum()), len(marks)
    found = {
        "wald": wald(right, n),
        "wilson": wilson(right, n),
        "plus_four": plus_four(right, n),
        "bootstrap": bootstrap(marks, RESAMPLES, seed),
    }
    ends = {name: interval._asdict() for name, interval in found.items()}
    return {"right": right, "size": n, "accuracy": right / n} | ends


def short_tests(marks: NDArray) -> dict[str, Any]:
    """The bank is in a random order, so each run of twenty is a random test of its own."""
    scores = marks.reshape(-1, SHORT).sum(axis=1)
    low, high = np.array([wilson(right, SHORT) for right in scores]).T
    return {
        "right": scores,
        "low": low,
        "high": high,
        "spread": (scores / SHORT).std(ddof=1),
        "held": ((low <= marks.mean()) & (marks.mean() <= high)).sum(),
    }


def running(marks: NDArray, sizes: range) -> dict[str, Any]:
    """The score and its Wilson interval after each of these numbers of questions."""
    right = [int(marks[:n].sum()) for n in sizes]
    low, high = np.array(list(map(wilson, right, sizes))).T
    return {"right": right, "low": low.round(5), "high": high.round(5)}


def true_coverage(n: int) -> dict[str, Any]:
    """How often each kind of interval holds the truth, on tests of n questions."""
    curves = {name: coverage(method, n, TRUTHS) for name, method in METHODS.items()}
    return {
        name: {
            "name": name.replace("_", "-").capitalize(),
            "mean": curve.mean(),
            "worst": curve.min(),
            "curve": curve.round(6),
        }
        for name, curve in curves.items()
    }


def measure(lab: Lab) -> dict[str, Any]:
    exam, seed = lab.result("exam"), lab.seed(SEED)
    marks = {
        bank: {
            role: np.array([is_correct(item, RULE) for item in exam[role][bank]]) for role in SIZES
        }
        for bank in ("statistics", "arc")
    }
    sizes = range(10, LONG + 1, 10)
    result: dict[str, Any] = {
        bank: {role: four_intervals(marks[bank][role], seed) for role in SIZES} for bank in marks
    }
    return result | {
        "resamples": RESAMPLES,
        "short_tests": {role: short_tests(marks["arc"][role]) for role in SIZES},
        "running": {"sizes": sizes} | {role: running(marks["arc"][role], sizes) for role in SIZES},
        "coverage": {"truths": TRUTHS, "short": true_coverage(SHORT), "long": true_coverage(LONG)},
    }


if __name__ == "__main__":
    Lab.main(measure)
