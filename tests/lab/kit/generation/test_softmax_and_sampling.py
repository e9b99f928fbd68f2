import math

import numpy as np
import pytest
import scipy.special
import scipy.stats
import torch
from transformers import TopKLogitsWarper, TopPLogitsWarper

from lab.kit.generation.sampling import (
    draw,
    entropy,
    keep_top_k,
    keep_top_p,
    likeliest_first,
    tokens_holding,
)
from lab.kit.generation.softmax import softmax
from shelf import recorded

LOGITS = np.random.default_rng(0).normal(0, 3, size=500)


@pytest.mark.parametrize("temperature", [0.01, 0.5, 1, 2, 100])
def test_softmax_agrees_with_scipy_row_by_row(temperature):
    rows = LOGITS.reshape(5, 100)
    expected = scipy.special.softmax(rows / temperature, axis=-1)
    assert softmax(rows, temperature) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shift", [-1e6, 0, 1e6])
def test_softmax_neither_overflows_nor_underflows(shift):
    assert softmax([shift + math.log(3), shift, -math.inf]) == pytest.approx([0.75, 0.25, 0])


@pytest.mark.parametrize("temperature", [0, -1, math.nan, math.inf])
def test_softmax_refuses_an_impossible_temperature(temperature):
    with pytest.raises(ValueError, match="temperature"):
        softmax([1, 2], temperature)


@pytest.mark.parametrize("logits", [[1, math.nan], [1, math.inf], [-math.inf, -math.inf]])
def test_softmax_refuses_logits_that_give_no_distribution(logits):
    with pytest.raises(ValueError, match="logits"):
        softmax(logits)


def test_entropy_is_in_bits_and_ignores_impossible_tokens():
    assert entropy([0.5, 0.25, 0.25, 0]) == 1.5
    assert entropy(softmax(LOGITS)) == pytest.approx(scipy.stats.entropy(softmax(LOGITS), base=2))


@pytest.mark.parametrize(("mass", "count"), [(0.1, 1), (0.5, 1), (0.51, 2), (0.75, 2), (1, 4)])
def test_tokens_holding_counts_the_token_that_crosses_the_line(mass, count):
    assert tokens_holding([0.125, 0.5, 0, 0.125, 0.25], mass) == count


def test_tokens_holding_survives_a_total_that_rounds_below_one():
    assert tokens_holding([0.1] * 10, 1) == 10


@pytest.mark.parametrize(
    ("keep", "warper", "setting"),
    [(keep_top_k, TopKLogitsWarper, k) for k in (1, 40, 1000)]
    + [(keep_top_p, TopPLogitsWarper, mass) for mass in (0.01, 0.5, 0.9)],
)
def test_trimming_agrees_with_transformers(keep, warper, setting):
    expected = warper(setting)(None, torch.tensor(LOGITS)[None]).softmax(-1)[0].numpy()
    assert keep(softmax(LOGITS), setting) == pytest.approx(expected, abs=1e-12)


def test_trimming_leaves_its_input_alone_and_breaks_ties_by_id():
    probabilities = np.array([0.25, 0.5, 0.25])
    assert keep_top_k(probabilities, 2) == pytest.approx([1 / 3, 2 / 3, 0])
    assert probabilities.tolist() == [0.25, 0.5, 0.25]
    assert likeliest_first(probabilities).tolist() == [1, 0, 2]


@pytest.mark.parametrize(("keep", "setting"), [(keep_top_k, 0), (keep_top_p, 0), (keep_top_p, 90)])
def test_trimming_refuses_a_setting_out_of_range(keep, setting):
    with pytest.raises(ValueError, match=f"not {setting}"):
        keep([0.5, 0.5], setting)


def test_draws_are_those_of_numpy_for_the_same_seed():
    probabilities, generator = keep_top_k(softmax(LOGITS), 30), np.random.default_rng(7)
    expected = np.random.default_rng(7).choice(len(LOGITS), size=500, p=probabilities)
    assert [draw(probabilities, generator) for _ in range(500)] == expected.tolist()


def test_the_grouped_logits_of_the_slider_stand_in_for_the_full_list():
    logits = np.repeat(recorded("temperature.slider.logits"), recorded("temperature.slider.counts"))
    assert len(logits) == recorded("temperature.vocabulary")
    for row in recorded("temperature.rows"):
        probabilities = scipy.special.softmax(logits / row["temperature"])
        assert probabilities[:8] == pytest.approx(row["probabilities"], abs=1e-4)
        assert scipy.stats.entropy(probabilities, base=2) == pytest.approx(row["entropy"], abs=1e-3)
        assert tokens_holding(probabilities, 0.9) == pytest.approx(row["holding"], rel=1e-3)
