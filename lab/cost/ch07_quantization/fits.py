"""Which models fit on a 4 GB card, and what accuracy does each buy?

Memory is calculated, not measured on a card: the weights, plus the cache that a model keeps of the
text so far. Accuracy comes from the exam, and for the 4-bit model from the Ollama lab.
"""

import json
from typing import Any

import numpy as np

from lab.kit.ollama.client import chosen_option
from lab.kit.procedures import choice, is_correct
from lab.kit.roster import SIZES, model_folder
from lab.kit.stats.statistics import accuracy, bootstrap, differences, two_by_two
from shelf import Lab

CARD_BYTES = 4 * 10**9
CONTEXT_TOKENS = 4096
CACHE_BYTES_A_NUMBER = 2
SEED = 0

# A near-tie may flip one of the exam's answers. The Ollama lab says how far its counts may move.
PRECISION = {
    "sizes": 1e-3,
    "sizes.*.*.right": 1,
    "four_bits.arc": 0.02,
    "four_bits.arc.original": 0.005,
    "four_bits.arc.quantized.right": 4,
    "four_bits.arc.gained": 4,
    "four_bits.arc.lost": 4,
    "four_bits.arc.changed": 4,
    "four_bits.statistics": 0.05,
    "four_bits.statistics.quantized.right": 1,
}

FINDINGS = """
Does it fit in {card_bytes / 1e9:.0f} GB, and what does it score by option text?
Small, FP32: {memory.small_fp32.fits}, {sizes.small.text.value:.1%}.
Medium, FP32: {memory.medium_fp32.fits}, {sizes.medium.text.value:.1%}.
Large, FP32: {memory.large_fp32.fits}, {sizes.large.text.value:.1%}.
"""


def cache_bytes_a_token(role: str) -> int:
    """Every layer keeps two lists of numbers, a key and a value, for each token."""
    config = json.loads((model_folder(role, weights=False) / "config.json").read_bytes())
    head_width = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    numbers = 2 * config["num_hidden_layers"] * config["num_key_value_heads"] * head_width
    return int(numbers * CACHE_BYTES_A_NUMBER)


def room(label: str, weights: int, role: str) -> dict[str, Any]:
    cache = CONTEXT_TOKENS * cache_bytes_a_token(role)
    verdict = "yes" if weights + cache <= CARD_BYTES else "no"
    return {"label": label, "weights": weights, "cache": cache, "fits": verdict}


def paired(served: list[dict[str, Any]], exam: list[dict[str, Any]], seed: int) -> dict[str, Any]:
    """The 4-bit model against the unquantized one, by letter, on the questions that both sat."""
    by_id = {item["id"]: item for item in exam}
    key = np.array([item["answer"] for item in served])
    picks = np.array([chosen_option(item["logprobs"][0]) for item in served])
    were = np.array([choice(by_id[item["id"]], "letter") for item in served])
    table = two_by_two(picks == key, were == key)
    gains = differences(picks == key, were == key)
    return {
        "quantized": accuracy(picks == key, "value"),
        "original": accuracy(were == key, "value"),
        "gap": {"value": gains.mean()} | bootstrap(gains, seed=seed)._asdict(),
        "gained": table.first_only,
        "lost": table.second_only,
        "changed": (picks != were).sum(),
    }


def measure(lab: Lab) -> dict[str, Any]:
    exam, timing, served = lab.result("exam"), lab.result("timing"), lab.result("through_ollama")
    seed = lab.seed(SEED)
    memory = {
        f"{role}_{form}": room(
            f"{role}, {form.upper()}", timing["models"][role][form]["bytes"], role
        )
        for role in SIZES
        for form in ("fp32", "bf16")
    }
    result = {
        "card_bytes": CARD_BYTES,
        "context_tokens": CONTEXT_TOKENS,
        "questions": len(exam["large"]["arc"]),
        "memory": memory,
        "sizes": {
            role: {"name": exam[role]["name"]}
            | {
                rule: accuracy([is_correct(item, rule) for item in exam[role]["arc"]], "value")
                for rule in ("text", "letter")
            }
            for role in SIZES
        },
    }
    # The comparison holds only if Ollama served a copy of the large model.
    if "unquantized" in served:
        quantized, large = served["quantized"], exam["large"]
        memory["large_q4"] = room(
            f"large, {quantized['quantization']}", quantized["bytes"], "large"
        )
        result["four_bits"] = {
            "arc": paired(served["arc"]["items"], large["arc"], seed),
            "statistics": paired(served["statistics"]["items"], large["statistics"], seed),
            "original_by_rotation": sum(is_correct(i, "rotation") for i in large["statistics"]),
        }
    return result


if __name__ == "__main__":
    Lab.main(measure)
