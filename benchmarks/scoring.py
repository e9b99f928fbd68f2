"""Time the scorer beside lm-evaluation-harness, on one model object and the same requests.

Run as `python -m benchmarks.scoring`. It exits with 1 if the two disagree or a target is missed.
"""

import argparse
import logging
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from lab.kit.datasets import arc, mmlu
from lab.kit.models import load_model
from lab.kit.procedures import letter_prompt, requests
from lab.kit.questions import Question
from lab.kit.scoring import score

TARGETS = {"float32": 3.0, "bfloat16": 2.0}
# bfloat16 keeps three digits, and the harness also adds up in it: near -128 its steps are whole.
TOLERANCES = {"float32": 1e-3, "bfloat16": 1.0}
# The letter prompt is the first rotation, so asking for it too would give the harness it twice.
PROCEDURES = ("text", "rotation")
OPTIONS = 4
BANKS: dict[str, Callable[[], list[Question]]] = {"arc": arc.sample, "mmlu": mmlu.load}


def typical(bank: list[Question], count: int) -> list[Question]:
    """Questions at evenly spaced ranks of length. A small random sample can miss the long ones."""
    ranked = sorted(bank, key=lambda question: len(letter_prompt(question)))
    return [ranked[len(ranked) * (2 * step + 1) // (2 * count)] for step in range(count)]


def ours(model: Any, tokenizer: Any, questions: list[Question]) -> np.ndarray:
    items = score(model, tokenizer, questions, PROCEDURES)
    rows = [[item["text"]["logprobs"], *item["rotation"]["logprobs"]] for item in items]
    return np.reshape(rows, (-1, OPTIONS))


def theirs(harness: HFLM, questions: list[Question]) -> np.ndarray:
    asked = [pair for q in questions for name in PROCEDURES for pair in requests(q, name)]
    instances = [Instance("loglikelihood", {}, tuple(pair), 0) for pair in asked]
    replies = harness.loglikelihood(instances, disable_tqdm=True)
    return np.reshape([logprob for logprob, _ in replies], (-1, OPTIONS))


def timed(work: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    started = time.perf_counter()
    logprobs = work()
    return time.perf_counter() - started, logprobs


def compare(role: str, dtype: str, bank: str, count: int, batch_sizes: list[int]) -> bool:
    """Print one row. Each side is given its best time, since other work only ever slows one."""
    model, tokenizer = load_model(role, getattr(torch, dtype))
    questions = typical(BANKS[bank](), count)
    harnesses = {size: HFLM(model, tokenizer=tokenizer, batch_size=size) for size in batch_sizes}
    ours(model, tokenizer, questions[:1])
    theirs(harnesses[batch_sizes[0]], questions[:1])

    our_times: list[float] = []
    their_times: dict[int, float] = {}
    for size in [*batch_sizes, None]:
        # The fastest batch size gets a second try, with every kernel for its shapes ready.
        size = size or min(their_times, key=their_times.__getitem__)
        # Taking turns lets both meet the same disturbances from the rest of the machine.
        seconds, our_logprobs = timed(partial(ours, model, tokenizer, questions))
        our_times.append(seconds)
        seconds, their_logprobs = timed(partial(theirs, harnesses[size], questions))
        their_times[size] = min(seconds, their_times.get(size, seconds))

    our_time = min(our_times)
    ratio = min(their_times.values()) / our_time
    difference = np.abs(our_logprobs - their_logprobs).max()
    same = our_logprobs.argmax(axis=1) == their_logprobs.argmax(axis=1)
    by_size = ", ".join(f"{size}: {seconds:.1f}" for size, seconds in their_times.items())
    agrees, fast = bool(difference <= TOLERANCES[dtype]), ratio >= TARGETS[dtype]
    print(
        f"| {role} | {dtype} | {bank}, {count} | {by_size} "
        f"| {our_time:.1f} to {max(our_times):.1f} "
        f"| {ratio:.2f}{'' if fast else ' MISSED'} | {difference:.2g}{'' if agrees else ' WRONG'} "
        f"| {same.sum()} of {len(same)} |",
        flush=True,
    )
    return agrees and fast


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["small", "medium"])
    parser.add_argument("--dtypes", nargs="+", default=list(TARGETS), choices=TARGETS)
    parser.add_argument("--banks", nargs="+", default=list(BANKS), choices=BANKS)
    parser.add_argument("--questions", type=int, default=8)
    parser.add_argument("--batch-sizes", nargs="+", type=int, default=[2, 4, 8, 16])
    options = parser.parse_args()
    logging.getLogger("lm_eval.models.huggingface").setLevel(logging.ERROR)
    print(
        "| Model | dtype | Questions | Harness, batch size: seconds | Scorer, seconds | Ratio "
        "| Largest difference | Same choice |\n" + "|---" * 8 + "|"
    )
    passed = [
        compare(role, dtype, bank, options.questions, options.batch_sizes)
        for role, dtype, bank in product(options.models, options.dtypes, options.banks)
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
