"""Four-bit fine-tuning, on tiny models of both architectures with the real tokenizers."""

from dataclasses import replace

import bitsandbytes
import pytest
import torch
import transformers

from lab.kit.models import load_tokenizer
from lab.workshop.ch20_audience import adapters, audience_causal, audience_t5
from lab.workshop.ch20_audience.audience_task import Example, template
from lab.workshop.ch20_audience.nf4 import nf4_levels

EXAMPLES = [
    Example("a", "What is a kite?", "child", "A toy."),
    Example("b", "Why do kites fly so well?", "expert", "Airflow over the sail generates lift."),
]


@pytest.fixture(scope="module", params=["causal", "t5"])
def recipe(request, tmp_path_factory):
    torch.manual_seed(0)
    if request.param == "causal":
        tokenizer, recipe = load_tokenizer("small"), audience_causal.RECIPE
        sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
        config = transformers.LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
        model = transformers.LlamaForCausalLM(config)
    else:
        tokenizer, recipe = load_tokenizer("encoder_decoder"), audience_t5.RECIPE
        sizes = {"d_model": 64, "d_ff": 64, "d_kv": 32, "num_heads": 2, "num_layers": 1}
        config = transformers.T5Config(
            feed_forward_proj="gated-gelu", decoder_start_token_id=0, **sizes
        )
        model = transformers.T5ForConditionalGeneration(config)
    folder = tmp_path_factory.mktemp(request.param)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return replace(recipe, role=str(folder), epochs=2, dtype="float32")


def test_only_the_answer_and_its_end_mark_have_labels(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    encoder_decoder = model.config.is_encoder_decoder
    batch = adapters.encode(tokenizer, EXAMPLES, encoder_decoder)
    for labels, example in zip(batch["labels"], EXAMPLES, strict=True):
        assert tokenizer.decode(labels[labels != -100]) == example.answer + tokenizer.eos_token
    singly = [adapters.encode(tokenizer, [example], encoder_decoder) for example in EXAMPLES]
    alone = [model(**single).loss.item() for single in singly]
    assert adapters.answer_losses(model, tokenizer, EXAMPLES) == pytest.approx(alone, abs=1e-4)


def test_the_adapters_learn_after_an_evaluation_and_the_base_does_not(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    assert {layer.weight.quant_state.quant_type for layer in adapters.four_bit_layers(model)} == {
        "nf4"
    }
    digest, before = adapters.base_digest(model), adapters.answer_losses(model, tokenizer, EXAMPLES)
    training = adapters.fine_tune(model, tokenizer, recipe, EXAMPLES, EXAMPLES)
    assert training["kept_loss"] < training["validation_loss"][0] - 0.01
    assert all(w.any() for name, w in model.named_parameters() if "lora_B" in name)
    assert adapters.base_digest(model) == digest
    with model.disable_adapter():
        assert adapters.answer_losses(model, tokenizer, EXAMPLES) == pytest.approx(before)
    adapters.four_bit_layers(model)[0].weight.data[0] ^= 1
    assert adapters.base_digest(model) != digest


def test_the_best_epoch_is_kept_and_not_the_last(recipe, monkeypatch):
    model, tokenizer = adapters.load_adaptable(recipe)
    real, scripted, seen = adapters.answer_losses, iter([3.0, 1.0, 2.0]), []

    def validate(*arguments):
        seen.append(real(*arguments))
        return [next(scripted)]

    monkeypatch.setattr(adapters, "answer_losses", validate)
    assert adapters.fine_tune(model, tokenizer, recipe, EXAMPLES, EXAMPLES)["kept_epoch"] == 1
    assert real(model, tokenizer, EXAMPLES) == seen[1] != seen[2]


def test_padding_does_not_change_a_reply(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    prompts = [template(example, model.config.is_encoder_decoder) for example in EXAMPLES]
    alone = [adapters.write(model, tokenizer, [prompt], 4)[0] for prompt in prompts]
    assert adapters.write(model, tokenizer, prompts, 4) == alone


@pytest.mark.parametrize("gradient", [None, torch.zeros(2)])
def test_an_adapter_with_no_gradient_stops_the_run(gradient):
    weight = torch.zeros(2, requires_grad=True)
    weight.grad = gradient
    with pytest.raises(RuntimeError, match="no gradient reached q.lora_B"):
        adapters.require_gradients({"q.lora_B": weight})


def test_the_nf4_levels_are_the_library_s():
    expected = bitsandbytes.functional.get_4bit_type("nf4", device="cpu").numpy()
    assert nf4_levels() == pytest.approx(expected, abs=1e-6)
