"""The choice of a device, on a simulated card. `tests/lab/test_gpu.py` tries a real one."""

from types import SimpleNamespace

import pynvml
import pytest
import torch

from lab.kit.devices import choose_device
from shelf import Unavailable
from shelf.recording.lab import DEVICE_VARIABLE
from shelf.recording.provenance import notes

GB = 10**9


@pytest.fixture
def card(monkeypatch):
    """A 4 GB card, on a machine without NVML."""
    card = SimpleNamespace(free=4 * GB, reserved=0, has_kernels=True)

    def ones(size, device):
        if not card.has_kernels:
            raise torch.AcceleratorError("CUDA error: no kernel image is available\nSearch for")
        return torch.zeros(size)

    def no_library():
        raise pynvml.NVMLError(pynvml.NVML_ERROR_LIBRARY_NOT_FOUND)

    monkeypatch.delenv(DEVICE_VARIABLE, raising=False)
    monkeypatch.setitem(notes, "machine", {})
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(pynvml, "nvmlInit", no_library)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "A card")
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (card.free, 4 * GB))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda: card.reserved)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda: 0)
    return card


@pytest.mark.parametrize(("weights", "chosen"), [(1.5, "cuda"), (3.9, "cpu"), (6.8, "cpu")])
def test_a_card_is_taken_only_with_room_to_work(card, capsys, weights, chosen):
    assert choose_device(weight_bytes=weights * GB).type == notes["machine"]["device"] == chosen
    assert ("4.0 GB free" in capsys.readouterr().err) == (chosen == "cpu")


def test_memory_kept_from_a_dropped_model_is_free(card):
    card.free, card.reserved = GB, 3 * GB
    assert choose_device(weight_bytes=2 * GB).type == "cuda"


def test_a_card_that_is_asked_for_need_only_hold_the_weights(card):
    assert choose_device("cuda", 3.9 * GB).type == "cuda"
    with pytest.raises(Unavailable, match=r"4.0 GB free, and 6.8 are needed; use `--device cpu`"):
        choose_device("cuda", 6.8 * GB)


def test_a_card_older_than_the_build_of_torch_is_passed_over(card):
    card.has_kernels = False
    assert choose_device().type == "cpu"
    with pytest.raises(Unavailable, match="no kernel image is available"):
        choose_device("cuda")


def test_a_mac_is_judged_by_its_recommended_memory(card, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 6 * GB)
    monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: GB)
    assert [choose_device(weight_bytes=size * GB).type for size in (3, 4)] == ["mps", "cpu"]


def test_float32_on_a_card_is_not_tf32(card):
    cudnn = torch.backends.cudnn
    assert cudnn.conv.fp32_precision == cudnn.rnn.fp32_precision == "tf32"
    choose_device()
    assert "tf32" not in (cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision)


@pytest.mark.parametrize(("hip", "driver"), [("7.1", "ROCm (HIP 7.1)"), (None, "unknown (CUDA")])
def test_a_card_that_nvml_does_not_know_is_still_used(card, monkeypatch, hip, driver):
    monkeypatch.setattr(torch.version, "hip", hip)
    assert choose_device().type == "cuda"
    assert notes["machine"]["driver"].startswith(driver)
