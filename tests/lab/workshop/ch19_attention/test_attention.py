"""Our own attention against torch, and the lab's blocking of one head against surgery."""

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close
from transformers import LlamaConfig, LlamaForCausalLM

from lab.workshop.ch19_attention import attention
from lab.workshop.ch19_attention.attention_layer import UntrainedLayer, attend, causal_mask


def test_outputs_and_gradients_match_the_library_under_any_mask():
    torch.manual_seed(0)
    inputs = [torch.randn(2, *shape, requires_grad=True) for shape in ((3, 5), (4, 5), (4, 7))]
    mask = torch.tensor([[1, 0, 0, 1], [0, 0, 1, 0], [1, 1, 1, 0]], dtype=torch.bool)
    ours, theirs = attend(*inputs, mask).outputs, scaled_dot_product_attention(*inputs, mask)
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(each.square().sum(), inputs) for each in (ours, theirs)))


def test_two_heads_match_the_librarys_multi_head_layer():
    layer, sentence = UntrainedLayer(16, 2), "the cat sat on the mat"
    library = torch.nn.MultiheadAttention(16, 2, bias=False, dtype=torch.float64)
    library.in_proj_weight.data = layer.projections.mT.reshape(48, 16)
    library.out_proj.weight.data = torch.eye(16).double()
    x = layer.embed(sentence)
    outputs, weights = library(x, x, x, attn_mask=~causal_mask(6), average_attn_weights=False)
    ours = layer(sentence)
    assert_close(ours.weights, weights)
    assert_close(torch.cat(list(ours.outputs), dim=-1), outputs)
    assert not torch.allclose(*ours.weights)


@pytest.mark.parametrize(("width", "heads"), [(1, 1), (7, 2), (64, 4)])
@pytest.mark.parametrize("sentence", ["alone", "déjà vu all over again , déjà vu"])
def test_any_sentence_works_at_any_width(sentence, width, heads):
    layer = UntrainedLayer(width, heads)
    library = scaled_dot_product_attention(*layer.project(sentence), is_causal=True)
    assert library.shape == (heads, len(sentence.split()), width // heads)
    assert_close(layer(sentence).outputs, library)


def test_a_new_word_moves_its_own_row_and_column_of_scores_and_no_earlier_output():
    first, second = (UntrainedLayer()(text) for text in ("a b c d", "a b new d"))
    expected = torch.zeros(2, 4, 4, dtype=torch.bool)
    expected[:, 2, :] = expected[:, :, 2] = True
    assert (~torch.isclose(first.scores, second.scores)).equal(expected)
    moved = ~torch.isclose(first.outputs, second.outputs)
    assert moved.any(-1).tolist() == [[False, False, True, True]] * 2


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (torch.tensor([[True, False], [False, False]]), "row 1 of the mask allows no position"),
        (torch.eye(2), "True and False"),
        (causal_mask(3), "2 by 2"),
    ],
)
def test_a_bad_mask_is_refused(mask, message):
    with pytest.raises(ValueError, match=message):
        attend(torch.eye(2), torch.eye(2), torch.eye(2), mask)


def test_an_empty_sentence_and_too_many_heads_are_refused():
    with pytest.raises(ValueError, match="no words"):
        UntrainedLayer()(" ")
    with pytest.raises(ValueError, match="among 3 heads"):
        UntrainedLayer(2, 3)


def test_blocking_touches_one_head_and_is_undone():
    torch.manual_seed(0)
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=9, num_hidden_layers=1, initializer_range=0.5, **shape)
    model = LlamaForCausalLM(config).eval().requires_grad_(False)
    model.set_attn_implementation("eager")
    layer, ids = model.model.layers[0], torch.tensor([[3, 4, 5, 6]])
    layer.self_attn.o_proj.weight[:, 4:] = 0  # Now only head 0 has any say.
    plain = model(ids).logits[0, -1].softmax(-1)
    # With one layer, hiding the token from everyone does the same to the last row.
    hidden = model(ids, attention_mask=torch.tensor([[1, 0, 1, 1]])).logits[0, -1].softmax(-1)
    assert attention.share_moved(plain, hidden) > 0.001
    assert_close(attention.with_each_head_blocked(model, layer, ids), torch.stack([hidden, plain]))
    assert_close(model(ids).logits[0, -1].softmax(-1), plain)
