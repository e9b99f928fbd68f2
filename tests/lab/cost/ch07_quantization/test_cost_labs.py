"""The sums that the labs of chapters 6 and 7 do on raw outputs, on cases worked by hand."""

import math

import pytest
import torch

from lab.cost.ch06_precision import precision
from lab.cost.ch07_quantization import fits, rounding_cost
from lab.cost.ch07_quantization.workload import untrained_model


def test_flips_are_counted_apart_from_marks():
    before = [[-1.0, -1.2], [-2.0, -1.9], [-1.0, -5.0]]
    after = [[-1.3, -1.2], [-1.8, -1.9], [-1.0, -5.1]]
    found = precision.compare_answers(before, after, key=[0, 0, 0])
    assert (found["flipped"], found["right_before"], found["right_after"]) == ([0, 1], 2, 2)
    assert found["largest_move"] == pytest.approx(0.3)
    assert found["mean_move"] == pytest.approx(0.1)
    assert found["largest_lead_overturned"] == pytest.approx(0.2)


def test_a_copy_is_paired_with_the_original():
    original = {"losses": [1.0, 5.0], "choices": "ABCAA"}
    losses = [loss + math.log(2) for loss in original["losses"]]
    copy = {"bits": 4, "group": 32, "bytes": 9, "losses": losses, "choices": "ACDDB"}
    found = rounding_cost.compare(copy, original, key="ABCDD", seed=0)
    # Each passage is twice as perplexing as before, so the paired interval is a single point.
    assert found["ratio"] == pytest.approx({"value": 2, "low": 2, "high": 2})
    assert (found["gained"], found["lost"], found["changed"]) == (1, 2, 4)
    assert found["gap"]["value"] == pytest.approx(-0.2)


def test_the_calculated_cache_is_the_one_that_a_model_keeps(tmp_path, monkeypatch):
    shape = {"model_type": "llama", "vocab_size": 10, "hidden_size": 32, "intermediate_size": 8}
    shape |= {"num_hidden_layers": 3, "num_attention_heads": 4, "num_key_value_heads": 2}
    model = untrained_model(shape, torch.bfloat16, torch.device("cpu"))
    model.config.save_pretrained(tmp_path)
    monkeypatch.setattr(fits, "model_folder", lambda role, weights: tmp_path)
    cache = model(torch.ones(1, 5, dtype=torch.long), use_cache=True).cache
    kept = sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)
    assert 5 * fits.cache_bytes_a_token("tiny") == kept
