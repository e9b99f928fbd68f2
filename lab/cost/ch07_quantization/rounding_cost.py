"""How much perplexity and accuracy does each quantized copy give up for the bytes that it saves?

Every copy read the same passages and sat the same questions as the original. So each interval is
paired: it comes from the differences, passage by passage or question by question.
"""

from typing import Any

import numpy as np

from lab.kit.stats.statistics import accuracy, bootstrap, differences, two_by_two
from shelf import Lab

SEED = 0

# A loss may move by 0.001, which is 0.1% of a perplexity. A near-tie may flip one answer in 400.
PRECISION = {
    "copies.*.loss": 1e-3,
    "copies.*.perplexity": "0.1%",
    "copies.*.ratio": "0.2%",
    "copies.*.accuracy": 0.0025,
    "copies.*.gap": 0.0025,
    "copies.*.gained": 1,
    "copies.*.lost": 1,
    "copies.*.changed": 1,
}

FINDINGS = """
The original's perplexity is {copies.original.perplexity:.1f},
and it gets {copies.original.accuracy.value:.1%} of {questions} questions right.
Four bits in groups multiply the perplexity by {copies.grouped_4.ratio.value:.2f},
and get {copies.grouped_4.accuracy.value:.1%} right.
"""


def marks(choices: str, key: str) -> list[bool]:
    return [choice == answer for choice, answer in zip(choices, key, strict=True)]


def compare(copy: dict[str, Any], original: dict[str, Any], key: str, seed: int) -> dict[str, Any]:
    # Passages are of equal length, so the mean of their losses is the mean over all tokens.
    loss = np.mean(copy["losses"])
    extra_loss = differences(copy["losses"], original["losses"])
    ratio_low, ratio_high = np.exp(bootstrap(extra_loss, seed=seed))

    right, was_right = marks(copy["choices"], key), marks(original["choices"], key)
    gains = differences(right, was_right)
    table = two_by_two(right, was_right)
    return {
        "bits": copy["bits"],
        "scales": f"one per {copy['group']}" if copy["group"] else "one per matrix",
        "bytes": copy["bytes"],
        "loss": loss,
        "perplexity": np.exp(loss),
        "ratio": {"value": np.exp(extra_loss.mean()), "low": ratio_low, "high": ratio_high},
        "accuracy": accuracy(right, "value"),
        "gap": {"value": gains.mean()} | bootstrap(gains, seed=seed)._asdict(),
        "gained": table.first_only,
        "lost": table.second_only,
        "changed": len(key) - sum(marks(copy["choices"], original["choices"])),
    }


def measure(lab: Lab) -> dict[str, Any]:
    run, seed = lab.result("quantized_model"), lab.seed(SEED)
    original = run["copies"]["original"]
    copies = {
        name: compare(copy, original, run["key"], seed) for name, copy in run["copies"].items()
    }
    copies["original"]["scales"] = "none"
    return {
        "questions": len(run["key"]),
        "passages": len(original["losses"]),
        "tokens": len(original["losses"]) * run["passage_tokens"],
        "copies": copies,
    }


if __name__ == "__main__":
    Lab.main(measure)
