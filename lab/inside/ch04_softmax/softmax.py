"""How sure is each model that the capital of France is Paris?

A model gives every token a score, called a logit. We turn the small model's logits into
probabilities one step at a time, and then put the same words to all three sizes in three ways.
"""

from typing import Any

import numpy as np

from lab.kit.generation.decoding import continue_text, in_chat_template, next_logits
from lab.kit.generation.prompt_tokens import prompt_tokens
from lab.kit.generation.sampling import likeliest_first
from lab.kit.generation.softmax import Floats, softmax
from lab.kit.models import load_model
from lab.kit.roster import SIZES, roster_entry
from shelf import Lab, Unavailable

PROMPT = "The capital of France is"
ANSWER = "Paris"
TOP = 8
REPLY_TOKENS = 10

# Between float32 and float64 the small model's logits moved by up to 3e-5 and its probabilities by
# 1.3e-6. Deeper sums move more, so each entry leaves a margin of ten or more.
PRECISION = {
    "**.logit": 5e-4,
    "**.probability": 1e-4,
    "**.probabilities": 1e-4,
    "**.answer_probability": "0.1%",
    "top[*].strength": 1e-4,
    "total_strength": 2e-4,
    "logits": 5e-4,
    "logits.negative": 10,  # A handful of logits lie within 5e-4 of zero.
    "formats": 1e-9,  # Fixed by the floating-point standard.
}

FINDINGS = """
After {prompt:q}, the small model's likeliest token is {top[0].token:q}, with \
{top[0].probability:.1%}.
The large model gives Paris {models.large.raw.answer_probability:.1%} after the same words,
and {models.large.chat.answer_probability:.1%} when they are in its chat template.
"""


def top_tokens(tokenizer: Any, logits: Floats) -> list[dict[str, Any]]:
    probabilities = softmax(logits)
    return [
        {
            "token": tokenizer.decode([i]),
            "id": i,
            "logit": logits[i],
            "probability": probabilities[i],
        }
        for i in likeliest_first(logits)[:TOP]
    ]


def overflow(logits: Floats, dtype: Any) -> dict[str, Any]:
    """Try softmax in one number format, without and with subtracting the largest logit."""
    scores = logits.astype(dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        naive = np.exp(scores) / np.exp(scores).sum()
    strengths = np.exp(scores - scores.max())
    largest = float(np.finfo(dtype).max)
    return {
        "largest_safe_logit": np.log(largest),
        "naive_works": np.isfinite(naive).all(),
        "shifted_works": np.isfinite(strengths / strengths.sum()).all(),
    }


def step_by_step(model: Any, tokenizer: Any) -> dict[str, Any]:
    logits = next_logits(model, tokenizer, PROMPT)
    strengths = np.exp(logits - logits.max())
    return {
        "prompt": PROMPT,
        "chat_prompt": in_chat_template(tokenizer, PROMPT),
        "vocabulary": len(logits),
        "logits": {"lowest": logits.min(), "mean": logits.mean(), "negative": (logits < 0).sum()},
        "top": [row | {"strength": strengths[row["id"]]} for row in top_tokens(tokenizer, logits)],
        "total_strength": strengths.sum(),
        "formats": {name: overflow(logits, name) for name in ("float16", "float32", "float64")},
    }


def answer_ids(tokenizer: Any) -> list[int]:
    """The answer is one token after a space and another at the start of a line. Both count."""
    texts = tokenizer.batch_decode([[i] for i in range(len(tokenizer))])
    ids = [i for i, text in enumerate(texts) if text in (ANSWER, " " + ANSWER)]
    if not ids:
        raise Unavailable(f"this model has no single token for {ANSWER!r}; choose another ANSWER")
    return ids


def ask(model: Any, tokenizer: Any, prompt: str) -> dict[str, Any]:
    logits = next_logits(model, tokenizer, prompt)
    return {
        "prompt_tokens": len(prompt_tokens(tokenizer, [prompt])[0]),
        "top": top_tokens(tokenizer, logits),
        "answer_probability": softmax(logits)[answer_ids(tokenizer)].sum(),
        "reply": continue_text(model, tokenizer, prompt, REPLY_TOKENS),
    }


def three_ways(role: str) -> dict[str, Any]:
    model, tokenizer = load_model(role)
    chat = in_chat_template(tokenizer, PROMPT)
    return {
        "name": roster_entry(role)["name"],
        "raw": ask(model, tokenizer, PROMPT),
        "chat": ask(model, tokenizer, chat),
        # We write the start of the reply ourselves, so that the answer is due next.
        "begun": ask(model, tokenizer, chat + PROMPT),
    }


def measure(lab: Lab) -> dict[str, Any]:
    result = step_by_step(*load_model("small"))
    sizes = lab.each("three sizes", SIZES, three_ways)
    return result | {"models": dict(zip(SIZES, sizes, strict=True))}


def probe(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    return {"top": top_tokens(tokenizer, next_logits(model, tokenizer, PROMPT))}


if __name__ == "__main__":
    Lab.main(measure, probe)
