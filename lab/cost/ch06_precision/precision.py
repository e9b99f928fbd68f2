"""How far do a model's numbers move when only the arithmetic changes, and how many answers flip?

The small model does the same two jobs under each setting: it gives logits for a block of text, and
it answers ARC-Easy questions by option text. Each setting is compared with one that differs from it
in one thing only: the format, the batch size or the number of threads.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from lab.kit.datasets import arc
from lab.kit.models import load_model, load_tokenizer
from lab.kit.procedures import best
from lab.kit.questions import Question
from lab.kit.scoring import score
from shelf import Lab

QUESTIONS = 300
SEED = 0
ROWS, ROW_TOKENS = 16, 24
BATCH_TOKENS = 512
PROBE_PROMPT = "The capital of France is"


@dataclass(frozen=True)
class Setting:
    dtype: torch.dtype
    together: bool = True  # Inputs go through in batches, and not one at a time.
    threads: int = 2
    device: str | None = None


SETTINGS = {
    # Threads share out a CPU's work and not a GPU's, so they are compared on the CPU.
    "fp32_two_threads": Setting(torch.float32, threads=2, device="cpu"),
    "fp32_one_thread": Setting(torch.float32, threads=1, device="cpu"),
    "fp32": Setting(torch.float32),
    "fp32_again": Setting(torch.float32),
    "fp32_alone": Setting(torch.float32, together=False),
    "fp16": Setting(torch.float16),
    "bf16": Setting(torch.bfloat16),
    "bf16_alone": Setting(torch.bfloat16, together=False),
}
COMPARISONS = {
    "again": ("FP32, run again", "fp32", "fp32_again"),
    "threads": ("FP32, one thread for two", "fp32_two_threads", "fp32_one_thread"),
    "batch": ("FP32, alone for batched", "fp32", "fp32_alone"),
    "fp16": ("FP16 for FP32", "fp32", "fp16"),
    "bf16": ("BF16 for FP32", "fp32", "bf16"),
    "bf16_batch": ("BF16, alone for batched", "bf16", "bf16_alone"),
}

# With the processor held to older instructions (AVX2), FP32 logits moved by 1e-5 and leads by 7e-5.
# BF16's mean move changed by 1%, its extremes by up to 29%, and its count of top tokens by 2.
# Batching alone flipped one BF16 answer, so counts of 16-bit answers are allowed two.
# Under another release of PyTorch, one thread for two moved no score at all.
PRECISION = {
    "comparisons": "50%",
    "comparisons.threads.answers.mean_move": 2e-7,
    "comparisons.threads.answers.largest_move": 3e-5,
    "comparisons.fp16.*.mean_move": "20%",
    "comparisons.bf16.*.mean_move": "20%",
    "comparisons.bf16.logits.top_token_changes": 4,
    "comparisons.fp16.answers.flips": 2,
    "comparisons.bf16.answers.flips": 2,
    "comparisons.fp16.answers.right_after": 2,
    "comparisons.bf16.answers.right_after": 2,
    "comparisons.bf16_batch.answers.flips": 2,
    "comparisons.bf16_batch.answers.right_before": 2,
    "comparisons.bf16_batch.answers.right_after": 2,
    "leads": 1e-3,
    "logit_range": 1e-3,
    "probe": 1e-3,
}
# Which answers flip is this processor's own. How many is held to the precisions above.
VARIES = ["comparisons.*.answers.flipped"]

FINDINGS = """
The largest move in an option's score, and the answers flipped of {questions}:
FP32, alone for batched: {comparisons.batch.answers.largest_move:.2g} and \
{comparisons.batch.answers.flips}.
FP16 for FP32: {comparisons.fp16.answers.largest_move:.2g} and {comparisons.fp16.answers.flips}.
BF16 for FP32: {comparisons.bf16.answers.largest_move:.2g} and {comparisons.bf16.answers.flips}.
"""


def load_under(setting: Setting) -> tuple[Any, Any]:
    torch.set_num_threads(setting.threads)
    return load_model("small", setting.dtype, setting.device)


def logits_under(name: str, block: torch.Tensor) -> torch.Tensor:
    setting = SETTINGS[name]
    model, _ = load_under(setting)
    batches = block.to(model.device).split(len(block) if setting.together else 1)
    return torch.cat([model(batch).logits for batch in batches]).float().cpu()


def scores_under(questions: list[Question], name: str) -> list[list[float]]:
    """The log-probability of every option of every question."""
    setting = SETTINGS[name]
    model, tokenizer = load_under(setting)
    items = score(model, tokenizer, questions, ["text"], BATCH_TOKENS if setting.together else 1)
    return [item["text"]["logprobs"] for item in items]


def compare_logits(before: torch.Tensor, after: torch.Tensor) -> dict[str, Any]:
    moves = (after - before).abs()
    return {
        "mean_move": moves.mean(),
        "largest_move": moves.max(),
        "largest_probability_move": (after.softmax(-1) - before.softmax(-1)).abs().max(),
        "top_token_changes": (after.argmax(-1) != before.argmax(-1)).sum(),
    }


def compare_answers(before: list[list[float]], after: list[list[float]], key: list[int]) -> Any:
    old, new = [best(row) for row in before], [best(row) for row in after]
    moves = np.abs(np.subtract(after, before))
    flipped = [index for index in range(len(key)) if old[index] != new[index]]
    return {
        "mean_move": moves.mean(),
        "largest_move": moves.max(),
        "flips": len(flipped),
        "flipped": flipped,
        "largest_lead_overturned": max((lead(before[index]) for index in flipped), default=0.0),
        "right_before": sum(pick == answer for pick, answer in zip(old, key, strict=True)),
        "right_after": sum(pick == answer for pick, answer in zip(new, key, strict=True)),
    }


def lead(scores: list[float]) -> float:
    """How far the chosen option is ahead of the next."""
    second, first = sorted(scores)[-2:]
    return first - second


def measure(lab: Lab) -> dict[str, Any]:
    questions = arc.sample(QUESTIONS, lab.seed(SEED))
    key = [question.answer for question in questions]
    answered = lab.each("answering", SETTINGS, partial(scores_under, questions))
    scores = dict(zip(SETTINGS, answered, strict=True))

    tokenizer = load_tokenizer("small")
    ids = tokenizer(" ".join(question.text for question in questions), verbose=False).input_ids
    block = torch.tensor(ids[: ROWS * ROW_TOKENS]).view(ROWS, ROW_TOKENS)
    logits = {setting: logits_under(setting, block) for setting in SETTINGS}

    comparisons = {
        name: {
            "label": label,
            "logits": compare_logits(logits[before], logits[after]),
            "answers": compare_answers(scores[before], scores[after], key),
        }
        for name, (label, before, after) in COMPARISONS.items()
    }
    return {
        "questions": len(questions),
        "rows": ROWS,
        "row_tokens": ROW_TOKENS,
        "logits_compared": logits["fp32"].numel(),
        "logit_range": {"low": logits["fp32"].min(), "high": logits["fp32"].max()},
        "comparisons": comparisons,
        "leads": [round(lead(row), 5) for row in scores["fp32"]],
    }


def probe(lab: Lab) -> dict[str, Any]:
    block = load_tokenizer("small")(PROBE_PROMPT, return_tensors="pt").input_ids
    return {"top_logits": logits_under("fp32", block)[0, -1].topk(3).values}


if __name__ == "__main__":
    Lab.main(measure, probe)
