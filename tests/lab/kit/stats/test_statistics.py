"""The statistics kit against SciPy, statsmodels and published values."""

from math import sqrt

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.contingency_tables import mcnemar as library_mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from lab.kit.stats import statistics as kit
from lab.kit.stats.clusters import clustered_se
from lab.kit.stats.corrections import bonferroni, holm

COUNTS = [(0, 20), (1, 20), (7, 20), (20, 20), (1, 1), (81, 263), (997, 1000)]


@pytest.fixture
def marks():
    generator = np.random.default_rng(1)
    ease = generator.random(300)
    return generator.random(300) < ease, generator.random(300) < ease**2


@pytest.mark.parametrize(("right", "n"), COUNTS)
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_wald_and_wilson_match_statsmodels(right, n, confidence):
    wald = np.clip(kit.wald(right, n, confidence), 0, 1)
    assert wald == pytest.approx(proportion_confint(right, n, 1 - confidence, "normal"))
    expected = proportion_confint(right, n, 1 - confidence, "wilson")
    assert kit.wilson(right, n, confidence) == pytest.approx(expected, abs=1e-12)


def test_an_accuracy_comes_with_its_count_and_interval():
    expected = {"right": 81, "size": 263, "accuracy": 81 / 263, "low": 0.2553, "high": 0.3662}
    assert kit.accuracy([True] * 81 + [False] * 182) == pytest.approx(expected, abs=5e-5)
    assert kit.accuracy([1, 0], called="hit_rate")["hit_rate"] == 0.5


def test_wilson_matches_newcombe_1998():
    assert kit.wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert kit.wilson(0, 20) == pytest.approx((0, 0.1611), abs=5e-5)


def test_wald_shows_its_faults():
    assert kit.wald(1, 20).low < 0
    assert kit.wald(0, 20) == (0, 0)


@pytest.mark.parametrize(("right", "n"), COUNTS)
def test_plus_four_is_wald_with_four_more_answers(right, n):
    assert kit.plus_four(right, n) == pytest.approx(proportion_confint(right + 2, n + 4))


def test_bootstrap_matches_scipy_and_repeats_with_its_seed():
    values = np.random.default_rng(2).exponential(size=150)
    expected = stats.bootstrap((values,), np.mean, method="percentile", rng=3).confidence_interval
    assert kit.bootstrap(values) == pytest.approx(tuple(expected), abs=0.01)
    assert kit.bootstrap(values, 500, seed=4) == kit.bootstrap(values, 500, seed=4)
    assert kit.bootstrap(values, 500, seed=4) != kit.bootstrap(values, 500, seed=5)


def test_bootstrap_does_not_depend_on_how_it_is_chunked(monkeypatch):
    whole = kit.bootstrap_means(range(7), 100)
    monkeypatch.setattr(kit, "DRAWS_AT_ONCE", 21)
    assert kit.bootstrap_means(range(7), 100).tolist() == whole.tolist()


def test_standard_errors_match_scipys_t_tests(marks):
    first, second = (np.asarray(side, dtype=float) for side in marks)
    gap = first.mean() - second.mean()
    assert kit.standard_error(marks[0]) == pytest.approx(stats.sem(first))
    assert gap / kit.paired_se(*marks) == pytest.approx(stats.ttest_rel(first, second).statistic)
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert gap / kit.unpaired_se(*marks) == pytest.approx(welch.statistic)


def test_two_by_two_matches_a_crosstab(marks):
    (neither, second_only), (first_only, both) = stats.contingency.crosstab(*marks).count
    assert kit.two_by_two(*marks) == (both, first_only, second_only, neither)


@pytest.mark.parametrize(("b", "c"), [(0, 0), (3, 3), (5, 0), (2, 9), (160, 90), (700, 800)])
def test_mcnemar_matches_statsmodels(b, c):
    expected = library_mcnemar([[0, b], [c, 0]], exact=True).pvalue
    assert kit.mcnemar(np.int64(b), np.int64(c)) == pytest.approx(expected)


def test_five_disagreements_all_one_way():
    first, second = [1] * 15 + [0] * 5, [1] * 10 + [0] * 10
    error = kit.paired_se(first, second)
    assert error == pytest.approx(0.09933993, abs=1e-8)
    assert kit.detectable_gap(20, 20 * error**2) == pytest.approx(0.278309, abs=1e-6)
    assert kit.two_by_two(first, second) == (10, 5, 0, 5)
    assert kit.mcnemar(5, 0) == 0.0625


def test_questions_needed_matches_miller_2024():
    assert kit.questions_needed(0.03, 1 / 9) == kit.questions_needed(-0.03, 1 / 9) == 969
    assert kit.detectable_gap(969, 1 / 9) <= 0.03 < kit.detectable_gap(968, 1 / 9)


def test_clustered_error_matches_statsmodels(marks):
    values = marks[0].astype(float)
    groups = np.random.default_rng(5).integers(12, size=len(values))
    fit = OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert clustered_se(values, [str(group) for group in groups]) == pytest.approx(fit.bse[0])


def test_copying_questions_shrinks_only_the_plain_error(marks):
    copied, names = np.tile(marks[0], 4), [str(index) for index in range(300)] * 4
    plain = kit.standard_error(marks[0])
    assert clustered_se(copied, names) == pytest.approx(plain)
    assert kit.standard_error(copied) == pytest.approx(plain / sqrt(4), rel=0.01)


@pytest.mark.parametrize("method", [bonferroni, holm])
def test_corrections_match_statsmodels(method):
    p_values = [0.04, 0.001, 0.9, 0.011, 0.01, 0.01, 0.3]
    assert method(p_values) == pytest.approx(multipletests(p_values, method=method.__name__)[1])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (kit.accuracy, ([],), "1 or more marks"),
        (kit.accuracy, ([0.5, 0.5],), "right or wrong"),
        (kit.wilson, (21, 20), "not a possible count"),
        (kit.wald, (0, 0), "not a possible count"),
        (kit.plus_four, (0.6, 20), "not a possible count"),
        (kit.wilson, (1, 20, 95), "between 0 and 1"),
        (kit.bootstrap, ([],), "1 or more marks"),
        (kit.bootstrap, ([1, float("nan")],), "finite"),
        (kit.bootstrap, ([1, 0], 0), "at least one resample"),
        (kit.standard_error, ([1],), "2 or more marks"),
        (kit.paired_se, ([1, 0], [1, 0, 1]), "same questions"),
        (kit.two_by_two, ([0.5, 1], [1, 1]), "right or wrong"),
        (kit.mcnemar, (-1, 3), "negative"),
        (kit.questions_needed, (0, 0.1), "gap of zero"),
        (kit.detectable_gap, (20, -0.1), "variance"),
        (clustered_se, ([1, 0], ["a", "a"]), "two clusters"),
        (clustered_se, ([1, 0], ["a"]), "cluster names"),
        (holm, ([0.1, 1.2],), "between 0 and 1"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
