import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from lab.inside.ch04_softmax import softmax
from shelf import Unavailable

WORDS = ["<s>", "France", "is", "a", "Paris", " Paris"]


@pytest.fixture
def tokenizer():
    """It adds a start token to every text, as Llama's does."""
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(tokenizer_object=words, bos_token="<s>")


def test_both_spellings_count_after_a_start_token(tokenizer):
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(WORDS), num_hidden_layers=1, initializer_range=0.5, **sizes)
    model = LlamaForCausalLM(config).eval().requires_grad_(False)
    expected = model(torch.tensor([[0, 1, 2]])).logits[0, -1].softmax(-1)[4:].sum().item()
    asked = softmax.ask(model, tokenizer, "France is")
    assert (asked["prompt_tokens"], asked["answer_probability"]) == (3, pytest.approx(expected))


def test_an_answer_that_is_no_token_is_not_given_a_probability_of_zero(tokenizer, monkeypatch):
    monkeypatch.setattr(softmax, "ANSWER", "Lyon")
    with pytest.raises(Unavailable, match="no single token for 'Lyon'"):
        softmax.answer_ids(tokenizer)
