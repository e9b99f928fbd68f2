"""Quantization against PyTorch's and GGUF's, perplexity against the library's, and the novels."""

import gzip
import os

import gguf
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from lab.cost.ch07_quantization.perplexity import passage_loss, spread_passages
from lab.kit.datasets import gutenberg
from lab.kit.quantization import quantize, quantize_model, round_trip, stored_bytes
from shelf.recording.provenance import notes

WEIGHTS = torch.randn(24, 64, generator=torch.Generator().manual_seed(0))


@pytest.fixture
def model():
    torch.manual_seed(0)
    shape = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    config = AutoConfig.for_model("llama", **shape, num_attention_heads=2, tie_word_embeddings=True)
    return AutoModelForCausalLM.from_config(config).eval()


def test_a_group_worked_by_hand():
    codes, scales = quantize(torch.tensor([3.5, -1.1, 0.2, 0.8]), bits=4)
    assert codes.tolist() == [[7, -2, 0, 2]]
    assert scales.tolist() == [[0.5]]


@pytest.mark.parametrize("group", [None, 32])
@pytest.mark.parametrize("bits", [8, 6, 4, 3, 2])
def test_matches_torch(bits, group):
    rows, top = WEIGHTS.view(-1, group or WEIGHTS.numel()), 2 ** (bits - 1) - 1
    scales = (rows.abs().max(dim=1).values / top).half().float()
    zeros = torch.zeros(len(rows), dtype=torch.int32)
    expected = torch.fake_quantize_per_channel_affine(rows, scales, zeros, 0, -top, top)
    torch.testing.assert_close(round_trip(WEIGHTS, bits, group), expected.view(24, 64))


def test_eight_bits_in_groups_is_ggufs_q8_0():
    kind = gguf.GGMLQuantizationType.Q8_0
    packed = gguf.quantize(WEIGHTS.numpy(), kind)
    assert stored_bytes(WEIGHTS.numel(), 8, 32) == packed.nbytes
    # GGUF picks codes before it rounds the scale, which moves the few that lie near a tie.
    same = round_trip(WEIGHTS, 8, 32).numpy() == gguf.dequantize(packed, kind)
    assert same.mean() > 0.98


def test_a_group_of_zeros_stays_zero():
    weights = torch.tensor([[0.0, 0.0, 1.0, -1.0]])
    assert round_trip(weights, 2, 2).tolist() == weights.tolist()


@pytest.mark.parametrize(
    ("weights", "bits", "group", "cause"),
    [
        (WEIGHTS, 1, None, "from 2 to 8 bits"),
        (WEIGHTS, 9, None, "from 2 to 8 bits"),
        (WEIGHTS, 4, 48, "groups of 48"),
        (WEIGHTS, 4, 0, "groups of 0"),
        (torch.tensor([1.0, torch.nan]), 4, None, "must be finite"),
    ],
)
def test_bad_requests_are_refused(weights, bits, group, cause):
    with pytest.raises(ValueError, match=cause):
        quantize(weights, bits, group)


def test_a_model_is_rounded_and_its_shared_table_counted_once(model):
    table = model.get_input_embeddings().weight.detach().clone()
    in_matrices, in_norms = 50 * 32 + 4 * 32 * 32 + 3 * 32 * 64, 3 * 32
    assert quantize_model(model, 4, 32) == in_matrices * 4.5 / 8 + in_norms * 2
    assert torch.equal(model.lm_head.weight, round_trip(table, 4, 32))
    assert not torch.equal(model.lm_head.weight, table)


def test_loss_matches_the_librarys(model):
    ids = torch.tensor([[3, 14, 15, 9, 26, 5]])
    expected = model(ids, labels=ids).loss.item()
    assert passage_loss(model, ids[0].tolist()) == pytest.approx(expected, abs=1e-6)


def test_passages_come_from_the_middle_of_equal_shares():
    assert spread_passages(range(20), 2, 4) == [[3, 4, 5, 6], [13, 14, 15, 16]]
    with pytest.raises(ValueError, match="cannot give 6 passages"):
        spread_passages(range(20), 6, 4)


def test_both_routes_to_a_book_agree(tmp_path, monkeypatch):
    raw = b"A caf\xe9 on\r\ntwo lines.\r\n \r\n\r\nThe end.\r\n"
    (tmp_path / "plain.txt").write_bytes(raw)
    (tmp_path / "gutenberg").mkdir()
    (tmp_path / "gutenberg/austen-emma.txt.gz").write_bytes(gzip.compress(raw))
    monkeypatch.setattr(gutenberg, "download", lambda address: tmp_path / "plain.txt")
    digests = set()
    for folder in ("", str(tmp_path)):
        monkeypatch.setenv("LAB_DATA", folder)
        assert gutenberg.paragraphs("austen-emma") == ["A café on two lines.", "The end."]
        digests.add(notes["data"].pop("Gutenberg/austen-emma")["digest"])
    assert len(digests) == 1


def test_an_unknown_book_lists_the_others():
    with pytest.raises(ValueError, match="austen-emma"):
        gutenberg.load("emma")


@pytest.mark.skipif(not os.getenv("LAB_DATA"), reason="needs a local copy in LAB_DATA")
def test_the_real_books():
    assert "Call me Ishmael." in gutenberg.load("melville-moby_dick")
    words = sum(len(gutenberg.load(book).split()) for book in gutenberg.BOOKS)
    assert words == pytest.approx(1.06e6, rel=0.01)
