"""The meter and the energy lab against a simulated board whose true energy is known."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

import pynvml
import pytest
import torch

from lab.cost.ch07_quantization import energy, workload
from lab.cost.ch07_quantization import meter as meter_module
from lab.cost.ch07_quantization.meter import Reading, open_meter
from lab.cost.ch07_quantization.workload import board_uuid, untrained_model, write_tokens
from lab.kit.roster import SIZES, model_folder
from shelf import Unavailable
from shelf.recording.provenance import notes

INPUTS = Path(__file__).parents[4] / "lab/cost/ch07_quantization/inputs"
SHAPES = json.loads((INPUTS / "architectures.json").read_bytes())
TINY = {
    "model_type": "llama",
    "vocab_size": 40,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
}
CPU = torch.device("cpu")
IDLE_WATTS, BUSY_WATTS = 20, 120


class Board:
    """Stands in for NVML and for the clock, so that time passes only when a test says so."""

    def __init__(self, monkeypatch):
        self.now, self.millijoules, self.open = 0.0, 5_000_000, False
        self.patch = lambda name, call: monkeypatch.setattr(pynvml, name, call)
        self.patch("nvmlInit", lambda: setattr(self, "open", True))
        self.patch("nvmlShutdown", lambda: setattr(self, "open", False))
        self.patch("nvmlDeviceGetHandleByUUID", lambda uuid: uuid)
        self.patch("nvmlDeviceGetTotalEnergyConsumption", lambda _: self.millijoules)
        monkeypatch.setattr(meter_module, "time", SimpleNamespace(perf_counter=lambda: self.now))

    def draw(self, watts, seconds):
        self.now += seconds
        self.millijoules += watts * seconds * 1000

    def fail(self, name, code=pynvml.NVML_ERROR_NOT_SUPPORTED):
        def refuse(*_):
            raise pynvml.NVMLError(code)

        self.patch(name, refuse)


@pytest.fixture
def board(monkeypatch):
    return Board(monkeypatch)


def test_the_counter_gives_joules(board):
    with open_meter("GPU-0") as meter:
        assert meter.read(lambda: board.draw(BUSY_WATTS, 2)) == Reading(joules=240, seconds=2)
    assert meter.method == "energy counter"
    assert not board.open


def test_sampling_sees_a_surge_between_the_first_reading_and_the_last(board):
    board.fail("nvmlDeviceGetTotalEnergyConsumption")
    profile = [20, 20, 120, 120, 20]  # The first reading only asks whether power is reported.

    def power(_):
        watts = profile.pop(0) if profile else 20
        board.now += bool(profile)
        return watts * 1000

    def work():
        while profile:
            time.sleep(0.001)

    board.patch("nvmlDeviceGetPowerUsage", power)
    with open_meter("GPU-0") as meter:
        reading = meter.read(work)
    assert meter.method == "sampled power"
    # A second rising from 20 to 120 W, a second at 120 W, and a second falling again.
    assert reading == Reading(joules=70 + 120 + 70, seconds=3)


def test_a_counter_that_stands_still_is_not_zero_joules(board):
    with open_meter("GPU-0") as meter, pytest.raises(Unavailable, match="did not advance"):
        meter.read(lambda: None)


def test_a_board_with_no_sensor_is_unavailable(board):
    board.fail("nvmlDeviceGetTotalEnergyConsumption")
    board.fail("nvmlDeviceGetPowerUsage")
    with pytest.raises(Unavailable, match="Not Supported"), open_meter("GPU-0"):
        pass
    assert not board.open


def test_no_driver_is_unavailable(board):
    board.fail("nvmlInit", pynvml.NVML_ERROR_LIBRARY_NOT_FOUND)
    with pytest.raises(Unavailable, match="Library Not Found"), open_meter("GPU-0"):
        pass


def test_work_on_a_cpu_is_never_metered_on_a_gpu():
    with pytest.raises(Unavailable, match="device is the CPU"):
        board_uuid(CPU)


def test_an_amd_card_is_never_metered_through_nvml(monkeypatch):
    monkeypatch.setattr(torch.version, "hip", "7.1")
    with pytest.raises(Unavailable, match="AMD"):
        board_uuid(torch.device("cuda"))


def test_the_lab_with_no_weights_recovers_the_boards_true_energy(board, monkeypatch, tmp_path):
    def offline(role):
        raise Unavailable("no network")

    (tmp_path / "architectures.json").write_text(json.dumps(dict.fromkeys(SIZES, TINY)))
    monkeypatch.setattr(energy, "model_folder", offline)
    monkeypatch.setattr(energy, "roster_entry", lambda role: {"id": role, "name": role})
    monkeypatch.setattr(energy, "choose_device", lambda: CPU)
    monkeypatch.setattr(energy, "board_uuid", lambda device: "GPU-0")
    monkeypatch.setattr(energy, "time", SimpleNamespace(sleep=lambda s: board.draw(IDLE_WATTS, s)))
    monkeypatch.setattr(workload, "write_tokens", lambda _, n: board.draw(BUSY_WATTS, n * 0.01))
    result = energy.measure(SimpleNamespace(input=lambda name: tmp_path / name))
    assert result["weights"].startswith("random weights")
    expected = {"idle_watts": 20, "busy_watts": 120, "seconds": 0.01, "joules": 1.2}
    for quantity, value in (expected | {"joules_above_idle": 1.0}).items():
        assert result["models"]["large"][quantity]["runs"] == pytest.approx([value] * 5)


def test_a_model_that_wants_to_stop_still_writes_every_token():
    torch.manual_seed(0)
    model = untrained_model(TINY | {"eos_token_id": None}, torch.float32, CPU)
    ids = [1]
    for _ in range(6):
        ids.append(model(torch.tensor([ids])).logits[0, -1].argmax().item())
    assert write_tokens(model, 6) == ids[1:]
    model.generation_config.eos_token_id = ids[1]
    assert len(write_tokens(model, 6)) == 6


def test_the_fixed_cache_that_a_gpu_replays_writes_the_same_tokens(monkeypatch):
    torch.manual_seed(0)
    model = untrained_model(TINY, torch.float32, CPU)
    monkeypatch.setitem(notes, "machine", {})
    monkeypatch.setattr(workload, "can_replay", lambda device: True)
    write = workload.warmed_up_writer(model, 8)
    assert write() == write() == write_tokens(model, 8)
    assert notes["machine"]["cuda_graphs"]


@pytest.mark.parametrize("repository", SHAPES)
def test_the_stored_architectures_are_the_published_ones(repository):
    try:
        folder = model_folder(repository, weights=False)
    except Unavailable as error:
        pytest.skip(str(error))
    published = json.loads((folder / "config.json").read_bytes())
    assert SHAPES[repository] == {key: published[key] for key in SHAPES[repository]}


def test_the_stored_architectures_have_the_published_parameter_counts():
    built = (untrained_model(s, torch.bfloat16, torch.device("meta")) for s in SHAPES.values())
    assert [model.num_parameters() for model in built] == [134_515_008, 361_821_120, 1_711_376_384]
