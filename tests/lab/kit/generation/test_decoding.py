from functools import partial

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from lab.kit.generation.decoding import (
    continue_side_by_side,
    continue_text,
    in_chat_template,
    next_logits,
)
from lab.kit.generation.sampling import draw
from lab.kit.generation.softmax import softmax

WORDS = ["<end>", *"abcdefghijklmnopqrstuvwxyz"]
PROMPT = "c a b"


@pytest.fixture(scope="module")
def tokenizer():
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>")


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    # Large random weights make each token depend on all of those before it.
    config = LlamaConfig(vocab_size=len(WORDS), num_hidden_layers=2, initializer_range=0.5, **sizes)
    config.eos_token_id = 0
    return LlamaForCausalLM(config).eval().requires_grad_(False)


def test_next_logits_are_those_at_the_last_position(model, tokenizer):
    expected = model(torch.tensor([[3, 1, 2]])).logits[0, -1].numpy()
    assert next_logits(model, tokenizer, PROMPT) == pytest.approx(expected, abs=1e-5)


def test_greedy_text_and_probabilities_are_those_of_generate(model, tokenizer):
    expected = model.generate(
        torch.tensor([[3, 1, 2]]),
        max_new_tokens=12,
        do_sample=False,
        eos_token_id=0,
        pad_token_id=0,
        output_logits=True,
        return_dict_in_generate=True,
    )
    written = continue_text(model, tokenizer, PROMPT, 12)
    assert len(set(written.tokens)) > 3
    assert written.tokens == [WORDS[i] for i in expected.sequences[0, 3:]]
    chances = [step.softmax(-1).max().item() for step in expected.logits]
    assert written.probabilities == pytest.approx(chances, abs=1e-5)


def test_one_text_can_end_while_another_runs_to_the_limit(model, tokenizer):
    script = iter([5, 0])
    choosers = [lambda logits: next(script), lambda logits: 1]
    ended, cut = continue_side_by_side(model, tokenizer, PROMPT, 4, choosers)
    assert (ended.text, ended.tokens, ended.finished) == ("e", ["e", "<end>"], True)
    assert (cut.text, cut.finished) == ("a a a a", False)


def test_a_seed_writes_the_same_text_alone_or_beside_others(model, tokenizer):
    def sampler(seed):
        pick = partial(draw, generator=np.random.default_rng(seed))
        return lambda logits: pick(softmax(logits))

    together = continue_side_by_side(model, tokenizer, PROMPT, 8, [sampler(s) for s in range(3)])
    alone = [continue_text(model, tokenizer, PROMPT, 8, sampler(s)).text for s in range(3)]
    assert [each.text for each in together] == alone
    assert len(set(alone)) == 3


def test_the_chat_template_ends_where_the_reply_begins(tokenizer, monkeypatch):
    template = (
        "{{ messages[0].role }}: {{ messages[0].content }}"
        "{% if add_generation_prompt %} assistant:{% endif %}"
    )
    monkeypatch.setattr(tokenizer, "chat_template", template)
    assert in_chat_template(tokenizer, "hello") == "user: hello assistant:"


def test_a_model_that_expects_a_start_token_gets_exactly_one(model, tokenizer):
    words = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    words.post_processor = processors.TemplateProcessing("z $A", special_tokens=[("z", 26)])
    template = "{{ bos_token }} {{ messages[0].content }}"
    starting = PreTrainedTokenizerFast(
        tokenizer_object=words, bos_token="z", chat_template=template
    )
    expected = model(torch.tensor([[26, 3, 1, 2]])).logits[0, -1].numpy()
    for prompt in (PROMPT, in_chat_template(starting, PROMPT)):
        assert next_logits(model, starting, prompt) == pytest.approx(expected, abs=1e-5)


def test_any_of_a_models_end_tokens_ends_the_text(model, tokenizer, monkeypatch):
    monkeypatch.setattr(model.generation_config, "eos_token_id", [0, 7])
    written = continue_text(model, tokenizer, PROMPT, 4, lambda logits: 7)
    assert (written.text, written.finished) == ("", True)


def test_an_empty_prompt_is_refused(model, tokenizer):
    with pytest.raises(ValueError, match="prompt is empty"):
        continue_text(model, tokenizer, "", 4)
