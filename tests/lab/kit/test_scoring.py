"""The scorer against two references: a loop over single prompts, and lm-evaluation-harness."""

import copy

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from lab.kit import scoring
from lab.kit.models import load_model
from lab.kit.procedures import PROCEDURES, Request, requests
from lab.kit.questions import Question
from lab.kit.scoring import UnscorableError, request_logprobs, score, score_each
from lab.kit.trees.tree_forward import TREE_ARCHITECTURES, supports_trees

TOLERANCE = 1e-3
QUESTIONS = [
    Question("mean", "What is the mean of 2 and 4?", ("3", "the sum", "the sum halved", "6"), 0),
    Question("coin", "Is a coin fair?", ("Yes", "No"), 1, "chance"),
    Question("five", "Which is a\nmedian?", ("A", "µ ≈ 0.50", "None", "the middle", "x "), 3),
]
SLIDING = {"sliding_window": 7}
MIXED = SLIDING | {"layer_types": ["sliding_attention", "full_attention"]}
TINY = {
    "llama": ("llama", {}),
    "qwen2": ("qwen2", {}),
    "qwen2 with a sliding window": ("qwen2", MIXED | {"use_sliding_window": True}),
    "qwen3": ("qwen3", MIXED | {"use_sliding_window": True}),
    "mistral with a sliding window": ("mistral", SLIDING),
    "gemma": ("gemma", {}),
    "gemma3 with capped logits": ("gemma3_text", MIXED | {"final_logit_softcapping": 2.0}),
    "gpt2 with absolute positions": ("gpt2", {}),
    "gpt_neox": ("gpt_neox", {}),
    "granite with scaled logits": ("granite", {"logits_scaling": 3.0}),
    "cohere with scaled logits": ("cohere", {"logit_scale": 0.5}),
    "olmo2": ("olmo2", {}),
    "phi": ("phi", {}),
    "smollm3": ("smollm3", MIXED | {"use_sliding_window": True}),
    "gemma2 with capped attention": ("gemma2", MIXED | {"attn_logit_softcapping": 1.0}),
    "bloom with ALiBi": ("bloom", {}),
    "mamba with no attention": ("mamba", {"state_size": 4}),
}


@pytest.fixture(scope="module")
def tokenizer():
    """Byte-level BPE that starts every text with a special token and merges across spaces."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    bpe.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=280,
        special_tokens=["<s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    bpe.train_from_iterator(["Question", "Answer", "the", "mean", "sum", "? t"] * 5, trainer)
    bpe.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(tokenizer_object=bpe, bos_token="<s>", eos_token="<s>")


def tiny_model(model_type="llama", **settings):
    shape = {
        "vocab_size": 280,
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 8,
        "max_position_embeddings": 128,
        # Large weights, so that a wrong mask or position moves a score far past the tolerance.
        "initializer_range": 0.3,
        "pad_token_id": 0,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **(shape | settings))
    attention = "eager" if model_type == "gemma2" else None
    model = AutoModelForCausalLM.from_config(config, attn_implementation=attention).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("proj.bias"):
            torch.nn.init.normal_(parameter, std=0.3)
    return model


@torch.no_grad()
def plain_loop(model, tokenizer, asked):
    totals = []
    for prompt, continuation in asked:
        before = tokenizer.encode(prompt.rstrip())
        after = tokenizer.encode(prompt + continuation)[len(before) :]
        table = model(torch.tensor([before + after[:-1]])).logits[0].float().log_softmax(-1)
        totals.append(sum(table[len(before) - 1 + i, t].item() for i, t in enumerate(after)))
    return totals


def harness(model, tokenizer, asked):
    huggingface = pytest.importorskip("lm_eval.models.huggingface")
    from lm_eval.api.instance import Instance

    language_model = huggingface.HFLM(model, tokenizer=tokenizer, batch_size=4)
    instances = [Instance("loglikelihood", {}, tuple(pair), 0) for pair in asked]
    return [total for total, _ in language_model.loglikelihood(instances, disable_tqdm=True)]


def all_requests(questions):
    return [pair for q in questions for name in PROCEDURES for pair in requests(q, name)]


def flatten(items):
    rows = [
        row
        for item in items
        for row in (item["letter"]["logprobs"], item["text"]["logprobs"])
        + tuple(item["rotation"]["logprobs"])
    ]
    return [value for row in rows for value in row]


@pytest.mark.parametrize("name", TINY)
def test_agrees_with_a_plain_loop(name, tokenizer):
    model_type, settings = TINY[name]
    model = tiny_model(model_type, **settings)
    questions = QUESTIONS if supports_trees(model) else QUESTIONS[1:2]
    expected = plain_loop(model, tokenizer, all_requests(questions))
    assert flatten(score(model, tokenizer, questions)) == pytest.approx(expected, abs=TOLERANCE)


def test_every_tree_architecture_is_tested():
    assert {model_type for model_type, _ in TINY.values()} > TREE_ARCHITECTURES


@pytest.mark.parametrize("model_type", ["llama", "qwen2"])
def test_agrees_with_the_harness(model_type, tokenizer):
    model = tiny_model(model_type)
    expected = harness(model, tokenizer, all_requests(QUESTIONS))
    assert flatten(score(model, tokenizer, QUESTIONS)) == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("model_type", ["llama", "qwen2"])
@pytest.mark.parametrize("reference", [plain_loop, harness])
def test_a_token_that_merges_across_the_end_of_the_prompt(model_type, reference, tokenizer):
    asked = [
        Request("Which?", " two of them"),
        Request("What is the me", "an of 2 and 4"),
        Request("Which? ", "two of them"),
    ]
    for prompt, continuation in asked:
        alone = tokenizer.encode(prompt)
        assert tokenizer.encode(prompt + continuation)[: len(alone)] != alone
    model = tiny_model(model_type)
    expected = reference(model, tokenizer, asked)
    assert request_logprobs(model, tokenizer, asked) == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("template", ["<s> $A", "<s> $A <s>"])
@pytest.mark.parametrize("prompt", ["Which?", "<s>Which?"])
def test_the_model_reads_one_start_token_and_no_end_token(template, prompt, tokenizer):
    model, other = tiny_model(), copy.deepcopy(tokenizer)
    marks = processors.TemplateProcessing(template, special_tokens=[("<s>", 0)])
    other.backend_tokenizer.post_processor = marks
    assert other.encode("Which?").count(0) == template.count("<s>")
    expected = plain_loop(model, tokenizer, [Request("Which?", " a mean")])
    found = request_logprobs(model, other, [Request(prompt, " a mean")])
    assert found == pytest.approx(expected, abs=TOLERANCE)


def test_the_real_small_model_agrees_with_both_references():
    model, tokenizer = load_model("small", device="cpu")
    questions = [Question("mean", "What is the mean of 2 and 4?", ("3", "the sum", "0.50"), 0)]
    merging = [Request("The sample me", "an of the data"), Request("Answer: ", "the mean")]
    ours = flatten(score(model, tokenizer, questions)) + request_logprobs(model, tokenizer, merging)
    for reference in (plain_loop, harness):
        expected = reference(model, tokenizer, all_requests(questions) + merging)
        assert ours == pytest.approx(expected, abs=TOLERANCE)


def test_batching_does_not_change_a_score(tokenizer, monkeypatch):
    model = tiny_model()
    together = flatten(score(model, tokenizer, QUESTIONS, batch_tokens=10_000))
    apart = flatten(score(model, tokenizer, QUESTIONS, batch_tokens=1))
    monkeypatch.setattr(scoring, "MAX_TREE_TOKENS", 100)
    split = flatten(score(model, tokenizer, QUESTIONS))
    assert apart == pytest.approx(together, abs=1e-4)
    assert split == pytest.approx(together, abs=1e-4)


def test_an_item_holds_only_the_procedures_asked_for(tokenizer):
    model = tiny_model()
    [full] = score(model, tokenizer, QUESTIONS[1:2])
    [text] = score(model, tokenizer, QUESTIONS[1:2], ["text"])
    assert full["rotation"]["logprobs"][0] == full["letter"]["logprobs"]
    assert text == {
        "id": "coin",
        "topic": "chance",
        "answer": 1,
        "characters": [3, 2],
        "text": {"logprobs": pytest.approx(full["text"]["logprobs"], abs=1e-4), "tokens": [3, 3]},
    }


def test_the_bank_is_read_a_batch_at_a_time(tokenizer):
    bank = iter(QUESTIONS * 100)
    first = next(score_each(tiny_model(), tokenizer, bank, batch_tokens=1))
    assert first["id"] == "mean"
    assert len(list(bank)) == 299


def test_an_empty_bank_has_no_items(tokenizer):
    assert score(tiny_model(), tokenizer, []) == []


def test_a_prompt_past_the_context_is_refused_by_name(tokenizer):
    long = Question("wordy", "why " * 100, ("Yes", "No"), 0)
    with pytest.raises(UnscorableError, match=r"question wordy .*why.* is too long.* holds 128"):
        score(tiny_model(), tokenizer, [*QUESTIONS, long])


def test_a_prompt_past_the_scorers_own_limit_is_refused(tokenizer):
    model = tiny_model(max_position_embeddings=32_768)
    with pytest.raises(UnscorableError, match="limit is 8,192"):
        request_logprobs(model, tokenizer, [Request("x" * 9000, "y")])


def test_a_prompt_that_exactly_fills_the_context_is_scored(tokenizer):
    model = tiny_model("gpt2")
    fits = [Request("x" * 127, "y")]
    expected = plain_loop(model, tokenizer, fits)
    assert request_logprobs(model, tokenizer, fits) == pytest.approx(expected, abs=TOLERANCE)
    with pytest.raises(UnscorableError, match="takes 129 tokens"):
        request_logprobs(model, tokenizer, [Request("x" * 128, "y")])


def test_a_continuation_swallowed_by_the_prompt_is_refused(tokenizer):
    with pytest.raises(UnscorableError, match="nothing to score"):
        request_logprobs(tiny_model(), tokenizer, [Request("Questio", "n")])


def test_an_unknown_procedure_is_refused(tokenizer):
    with pytest.raises(ValueError, match="letter, text, rotation"):
        score(tiny_model(), tokenizer, QUESTIONS, ["letters"])


def test_the_model_is_left_as_it_was_even_after_an_error(tokenizer):
    model = tiny_model()
    tokens = torch.tensor([[1, 2, 3]])
    before = model(tokens).logits
    score(model, tokenizer, QUESTIONS)
    with pytest.raises(IndexError):
        score(small_vocabulary := tiny_model(vocab_size=8), tokenizer, QUESTIONS)
    assert torch.equal(model(tokens).logits, before)
    assert small_vocabulary(tokens).logits.shape == (1, 3, 8)


def test_bfloat16_stays_near_float32(tokenizer):
    model = tiny_model(initializer_range=0.05)
    exact = flatten(score(model, tokenizer, QUESTIONS))
    rough = flatten(score(model.to(torch.bfloat16), tokenizer, QUESTIONS))
    assert rough == pytest.approx(exact, abs=0.05)
