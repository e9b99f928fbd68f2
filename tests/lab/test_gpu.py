"""`pytest -m gpu`: the device, the meter and the scorer on a real CUDA card. Downloads nothing."""

import time
from functools import partial

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from lab.cost.ch07_quantization.meter import open_meter
from lab.cost.ch07_quantization.workload import (
    board_uuid,
    untrained_model,
    warmed_up_writer,
    write_tokens,
)
from lab.kit.devices import choose_device, synchronise
from lab.kit.quantization import quantize
from lab.kit.questions import Question
from lab.kit.scoring import score
from shelf.recording.lab import DEVICE_VARIABLE
from shelf.recording.provenance import notes

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no CUDA device"),
]

CPU, CUDA = torch.device("cpu"), torch.device("cuda")
SHAPE = {
    "vocab_size": 256,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    # Large weights, so that a wrong mask or position moves a score far past the tolerance.
    "initializer_range": 0.3,
}
QUESTIONS = [
    Question("mean", "What is the mean of 2 and 4?", ("3", "the sum", "the sum halved", "6"), 0),
    Question("coin", "Is a coin fair?", ("Yes", "No"), 1),
]


def tiny_model(model_type="llama"):
    torch.manual_seed(0)
    return untrained_model(SHAPE | {"model_type": model_type}, torch.float32, CPU)


def byte_tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({symbol: i for i, symbol in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer)


def keep_busy(seconds):
    matrix = torch.randn(4096, 4096, device=CUDA)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        torch.mm(matrix, matrix)
        synchronise(CUDA)


def test_the_gpu_is_chosen_and_recorded(monkeypatch):
    monkeypatch.delenv(DEVICE_VARIABLE, raising=False)
    monkeypatch.setitem(notes, "machine", {})
    assert choose_device().type == "cuda"
    assert notes["machine"]["accelerator"] == torch.cuda.get_device_name()
    assert torch.version.cuda in notes["machine"]["driver"]
    assert choose_device("cpu") == CPU


def test_synchronising_empties_the_queue():
    matrix = torch.randn(4096, 4096, device=CUDA)
    for _ in range(20):
        torch.mm(matrix, matrix)
    synchronise(CUDA)
    assert torch.cuda.current_stream().query()


def test_the_meter_sees_work_and_its_two_methods_agree():
    with open_meter(board_uuid(CUDA)) as meter:
        time.sleep(3)
        idle = meter.read(partial(time.sleep, 3))
        keep_busy(2)
        busy = meter.read(partial(keep_busy, 4))
        sampled = meter.sampled_joules(partial(keep_busy, 4))
    assert 1 < idle.watts < busy.watts < 2000
    assert busy.above(idle) > 0.1 * busy.joules
    assert sampled == pytest.approx(busy.joules, rel=0.25)


@pytest.mark.parametrize("model_type", ["llama", "qwen2"])
def test_the_scorer_gives_its_cpu_values(model_type):
    model, tokenizer = tiny_model(model_type), byte_tokenizer()
    on_cpu = score(model, tokenizer, QUESTIONS)
    on_gpu = score(model.to(CUDA), tokenizer, QUESTIONS)
    for expected, item in zip(on_cpu, on_gpu, strict=True):
        for procedure in ("letter", "text", "rotation"):
            found, wanted = item[procedure]["logprobs"], expected[procedure]["logprobs"]
            torch.testing.assert_close(found, wanted, atol=1e-3, rtol=0)


def test_writing_gives_its_cpu_tokens():
    model = tiny_model()
    on_cpu = write_tokens(model, 8)
    assert write_tokens(model.to(CUDA), 8) == on_cpu
    assert warmed_up_writer(model, 8)() == on_cpu


def test_quantizing_gives_its_cpu_codes():
    weights = torch.randn(64, 64, generator=torch.Generator().manual_seed(0))
    assert torch.equal(quantize(weights.to(CUDA), 4, 32)[0].cpu(), quantize(weights, 4, 32)[0])
