import numpy as np
import pytest

from lab.kit.training.seeds import spread_over


def test_each_number_gets_its_widest_gap_and_text_gets_none():
    runs = [
        {"score": 5, "name": "a", "done": True, "epochs": [{"loss": 9}, {"loss": 2}, {"loss": 0}]},
        {"score": 8, "name": "b", "done": False, "epochs": [{"loss": 8}, {"loss": 6}]},
        {"score": 4, "name": "c", "done": True, "epochs": [{"loss": 9}, {"loss": 3}]},
    ]
    assert spread_over(runs) == {"score": 4, "epochs": {"loss": 4}}


def test_arrays_are_compared_place_by_place():
    tables = np.random.default_rng(0).normal(size=(5, 3, 4))
    spread = spread_over([{"test": {"table": table}} for table in tables])
    assert spread == {"test": {"table": np.ptp(tables, axis=0).max()}}


def test_one_run_has_no_spread():
    with pytest.raises(ValueError, match="at least two runs"):
        spread_over([{"score": 1}])
