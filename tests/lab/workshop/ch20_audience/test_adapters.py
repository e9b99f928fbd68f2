"""Four-bit fine-tuning, on tiny models of both architectures with the real tokenizers."""

import os
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import kernels
import pytest
import torch
import transformers

from lab.kit.models import load_tokenizer
from lab.workshop.ch20_audience import adapters, audience_causal, audience_t5, fine_tuning
from lab.workshop.ch20_audience.audience_task import Example, template
from lab.workshop.ch20_audience.nf4 import nf4_levels

PENALTY = 5.0  # Published with the tiny models, as Qwen publishes one.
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
        config = transformers.LlamaConfig(
            vocab_size=len(tokenizer), num_hidden_layers=1, tie_word_embeddings=True, **sizes
        )
        model = transformers.LlamaForCausalLM(config)
    else:
        tokenizer, recipe = load_tokenizer("encoder_decoder"), audience_t5.RECIPE
        sizes = {"d_model": 64, "d_ff": 64, "d_kv": 32, "num_heads": 2, "num_layers": 1}
        config = transformers.T5Config(
            feed_forward_proj="gated-gelu", decoder_start_token_id=0, **sizes
        )
        model = transformers.T5ForConditionalGeneration(config)
    folder = tmp_path_factory.mktemp(request.param)
    model.generation_config.repetition_penalty = PENALTY
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return replace(recipe, role=str(folder), epochs=2, dtype="float32")


def test_only_the_answer_and_its_end_mark_have_labels(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    encoder_decoder = model.config.is_encoder_decoder
    batch = fine_tuning.encode(tokenizer, EXAMPLES, encoder_decoder)
    for labels, example in zip(batch["labels"], EXAMPLES, strict=True):
        assert tokenizer.decode(labels[labels != -100]) == example.answer + tokenizer.eos_token
    singly = [fine_tuning.encode(tokenizer, [example], encoder_decoder) for example in EXAMPLES]
    alone = [model(**single).loss.item() for single in singly]
    assert fine_tuning.answer_losses(model, tokenizer, EXAMPLES) == pytest.approx(alone, abs=1e-4)


def test_the_adapters_learn_after_an_evaluation_and_the_base_does_not(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    assert {layer.weight.quant_state.quant_type for layer in adapters.four_bit_layers(model)} == {
        "nf4"
    }
    digest, before = (
        adapters.base_digest(model),
        fine_tuning.answer_losses(model, tokenizer, EXAMPLES),
    )
    training = fine_tuning.fine_tune(model, tokenizer, recipe, EXAMPLES, EXAMPLES)
    assert training["kept_loss"] < training["validation_loss"][0] - 0.01
    assert all(w.any() for name, w in model.named_parameters() if "lora_B" in name)
    assert adapters.base_digest(model) == digest
    with model.disable_adapter():
        assert fine_tuning.answer_losses(model, tokenizer, EXAMPLES) == pytest.approx(before)
    adapters.four_bit_layers(model)[0].weight.data[0] ^= 1
    assert adapters.base_digest(model) != digest


def test_the_best_epoch_is_kept_and_not_the_last(recipe, monkeypatch):
    model, tokenizer = adapters.load_adaptable(recipe)
    real, scripted, seen = fine_tuning.answer_losses, iter([3.0, 1.0, 2.0]), []

    def validate(*arguments):
        seen.append(real(*arguments))
        return [next(scripted)]

    monkeypatch.setattr(fine_tuning, "answer_losses", validate)
    assert fine_tuning.fine_tune(model, tokenizer, recipe, EXAMPLES, EXAMPLES)["kept_epoch"] == 1
    assert real(model, tokenizer, EXAMPLES) == seen[1] != seen[2]


def test_padding_does_not_change_a_reply(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    prompts = [template(example, model.config.is_encoder_decoder) for example in EXAMPLES]
    alone = [fine_tuning.write(model, tokenizer, [prompt], 4)[0] for prompt in prompts]
    assert fine_tuning.write(model, tokenizer, prompts, 4) == alone


def test_a_reply_is_greedy_whatever_penalty_the_model_publishes(recipe):
    model, tokenizer = adapters.load_adaptable(recipe)
    prompts = [template(example, model.config.is_encoder_decoder) for example in EXAMPLES]
    replies = fine_tuning.write(model, tokenizer, prompts, 12)
    inputs = tokenizer(prompts[0], return_tensors="pt")
    for penalty in (1.0, PENALTY):
        [ids] = model.generate(**inputs, max_new_tokens=12, repetition_penalty=penalty)
        text = tokenizer.decode(ids[-12:], skip_special_tokens=True).strip()
        assert (replies[0]["text"] == text) == (penalty == 1)


def test_only_the_adapted_arm_uses_the_adapters(recipe, monkeypatch, tmp_path):
    monkeypatch.setattr(audience_causal, "scratch_file", lambda name: tmp_path)
    monkeypatch.setattr(audience_causal, "REPLY_TOKENS", 4)
    monkeypatch.setattr(audience_causal, "THREADS", torch.get_num_threads())
    splits = dict.fromkeys(("train", "validation", "test"), EXAMPLES)
    trial = audience_causal.train_and_test(replace(recipe, learning_rate=0.05), splits)

    model, tokenizer = adapters.load_adaptable(recipe)  # Untrained adapters add nothing.
    prompts = [template(example, model.config.is_encoder_decoder) for example in EXAMPLES]
    outputs, losses = trial["outputs"], trial["test_losses"]
    assert outputs["base"] == fine_tuning.write(model, tokenizer, prompts, 4) != outputs["adapted"]
    assert losses["base"] == audience_causal.losses_by_level(model, tokenizer, EXAMPLES)
    assert losses["adapted"]["child"][0] == trial["training"]["kept_losses"][0]
    assert trial["base_unchanged"]


def test_transformers_swaps_in_no_kernels_from_the_hub(recipe):
    assert not adapters.load_adaptable(recipe)[0].use_kernels


def test_no_kernel_that_bitsandbytes_names_is_sought_on_the_hub(monkeypatch):
    backends = Path(find_spec("bitsandbytes").origin).with_name("backends")
    source = "".join(path.read_text(encoding="utf-8") for path in backends.rglob("*.py"))
    names = re.findall(r'get_kernel\(\s*"(.*?)"', source)
    assert names

    def hub(*arguments, **options):
        raise ConnectionError("asked the hub")

    monkeypatch.setattr("kernels._internals.load.HubResolver.resolve", hub)
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if "KERNELS" not in k})
    with pytest.raises(ConnectionError):
        kernels.get_kernel(names[0], version=1)
    adapters.refuse_hub_kernels()
    for name in names:
        with pytest.raises(FileNotFoundError):
            kernels.get_kernel(name, version=1)


@pytest.mark.parametrize("gradient", [None, torch.zeros(2)])
def test_an_adapter_with_no_gradient_stops_the_run(gradient):
    weight = torch.zeros(2, requires_grad=True)
    weight.grad = gradient
    with pytest.raises(RuntimeError, match="no gradient reached q.lora_B"):
        fine_tuning.require_gradients({"q.lora_B": weight})


def test_the_nf4_levels_are_the_library_s():
    adapters.refuse_hub_kernels()
    from bitsandbytes.functional import get_4bit_type

    expected = get_4bit_type("nf4", device="cpu").numpy()
    assert nf4_levels() == pytest.approx(expected, abs=1e-6)
