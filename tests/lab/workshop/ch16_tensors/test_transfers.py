"""The GPU timing lab's clocks, against a pretend device whose waits take a known time."""

import time

import pytest
import torch

from lab.workshop.ch16_tensors import transfers
from shelf import Unavailable


def test_only_the_waiting_clock_includes_the_wait(monkeypatch):
    monkeypatch.setattr(transfers, "synchronise", lambda device: time.sleep(0.005))
    clocks = transfers.three_clocks(torch.device("cpu"), width=4)
    assert clocks["queued"]["low"] < 4 < clocks["waited"]["low"]
    assert len(clocks["round_trip"]["runs"]) == transfers.CALLS - transfers.WARM_UP


def test_a_cpu_is_never_passed_off_as_a_gpu(monkeypatch):
    monkeypatch.setenv("LAB_DEVICE", "cpu")
    with pytest.raises(Unavailable, match="needs a CUDA or MPS device"):
        transfers.measure(None)
