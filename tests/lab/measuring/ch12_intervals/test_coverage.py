"""Exact coverage and the ideal bootstrap, against counting and drawing."""

from itertools import product

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from lab.kit.stats import statistics as kit
from lab.measuring.ch12_intervals.coverage import coverage, ideal_bootstrap


@pytest.mark.parametrize(("right", "n"), [(0, 20), (20, 20), (10, 20), (120, 400)])
def test_ideal_bootstrap_is_where_resampling_arrives(right, n):
    drawn = kit.bootstrap(np.arange(n) < right)
    assert ideal_bootstrap(right, n) == pytest.approx(drawn, abs=0.003)


def test_coverage_matches_every_possible_answer_sheet():
    n, truth = 8, 0.3
    expected = 0.0
    for sheet in product((0, 1), repeat=n):
        low, high = proportion_confint(sum(sheet), n, method="wilson")
        expected += (low <= truth <= high) * truth ** sum(sheet) * (1 - truth) ** (n - sum(sheet))
    assert coverage(kit.wilson, n, [truth]) == pytest.approx([expected])
