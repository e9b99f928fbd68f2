"""The exact power of McNemar's test, against a sum over every table."""

import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as library_mcnemar

from lab.measuring.ch13_measuring_the_measurement.exact_power import mcnemar_power


@pytest.mark.parametrize(("b", "c"), [(0.3, 0.05), (0.2, 0.2), (0.0, 0.25), (0.7, 0.3)])
def test_power_matches_every_possible_table(b, c):
    n = 20
    tables = [(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)]
    found = [t for t in tables if library_mcnemar([[0, t[0]], [t[1], 0]]).pvalue <= 0.05]
    expected = stats.multinomial.pmf(found, n, [b, c, max(0.0, 1 - b - c)]).sum()
    assert mcnemar_power(n, b, c) == pytest.approx(expected)


def test_five_questions_or_no_disagreement_have_no_power():
    assert mcnemar_power(5, 1.0, 0.0) == mcnemar_power(100, 0.0, 0.0) == 0


def test_shares_that_add_up_to_more_than_one_are_refused():
    with pytest.raises(ValueError, match="shares"):
        mcnemar_power(20, 0.7, 0.7)
