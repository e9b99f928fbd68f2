import pytest
import torch
from transformers import AutoModelForCausalLM, LlamaConfig, Qwen2Config

from lab.inside.ch03_parameters.architecture import Architecture, count_by_part, stored_shapes

QWEN_HALF_BILLION = Qwen2Config(
    vocab_size=151_936,
    hidden_size=896,
    num_hidden_layers=24,
    intermediate_size=4864,
    num_attention_heads=14,
    num_key_value_heads=2,
    tie_word_embeddings=True,
)
TINY = {
    "vocab_size": 50,
    "hidden_size": 24,
    "num_hidden_layers": 3,
    "intermediate_size": 40,
    "num_attention_heads": 6,
}


def derived(config):
    return Architecture.from_config(config.to_dict()).parameters()


def test_the_formula_gives_the_count_and_shares_of_a_full_size_qwen2():
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(QWEN_HALF_BILLION)
    parts = derived(QWEN_HALF_BILLION)
    assert parts == count_by_part({name: p.shape for name, p in model.named_parameters()})
    assert sum(parts.values()) == model.num_parameters() == 494_032_768
    shares = [100 * parts[part] / 494_032_768 for part in ("table", "mlp", "attention")]
    assert shares == pytest.approx([27.56, 63.51, 8.92], abs=0.01)


@pytest.mark.parametrize("family", [LlamaConfig, Qwen2Config])
@pytest.mark.parametrize(("tied", "kv_heads"), [(True, 2), (False, 6)])
def test_the_formula_agrees_with_a_model_saved_in_several_files(tmp_path, family, tied, kv_heads):
    config = family(**TINY, tie_word_embeddings=tied, num_key_value_heads=kv_heads)
    model = AutoModelForCausalLM.from_config(config)
    model.save_pretrained(tmp_path, max_shard_size="20KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    assert count_by_part(stored_shapes(tmp_path)) == derived(config)
    assert sum(derived(config).values()) == model.num_parameters()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"model_type": "t5"}, "not t5"), ({"mlp_bias": True}, "bias"), ({"head_dim": 8}, "heads")],
)
def test_a_design_that_the_formula_does_not_cover_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        Architecture.from_config(LlamaConfig(**TINY).to_dict() | change)


def test_an_unknown_tensor_is_not_left_out_of_the_count():
    with pytest.raises(ValueError, match="router.weight"):
        count_by_part({"router.weight": [4, 4]})
