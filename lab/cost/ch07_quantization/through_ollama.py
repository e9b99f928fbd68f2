"""How big, how fast and how accurate is the large model in four bits, served by Ollama?

This lab needs no PyTorch. Import the model once with `python -m lab.kit.ollama_import`. The lab
uses the server named by OLLAMA_HOST, or else starts one. A letter that the server does not list is
recorded as null.
"""

from functools import partial
from math import exp
from typing import Any

import ollama

from lab.kit.banks import read_bank
from lab.kit.datasets import arc
from lab.kit.ollama.client import (
    chosen_option,
    describe,
    letter_logprobs,
    next_tokens,
    right_by_rotation,
    seconds_a_token,
    unquantized_name,
)
from lab.kit.ollama.server import connect
from lab.kit.questions import Question
from lab.kit.roster import roster_entry
from lab.kit.stats.repeats import summarise
from shelf import Lab

PROMPT = "The capital of France is"
TOP = 5
STORY = "Once upon a time, in a village by the sea,"
WRITTEN_TOKENS = 20
REPEATS = 5
STATISTICS_BANK = "statistics_bank.csv"
ARC_QUESTIONS = 200
SEED = 0

# With Ollama held to older instructions (AVX2), a quantized small model's probabilities moved by up
# to 0.05 and its log-probabilities by 0.4. Counts allow half of the leads below 0.1 to flip.
# The 16-bit copy matched PyTorch to 0.0005. Timings are as in the lab `timing`.
PRECISION = {
    "**.write": "30%",
    "**.write.high": "100%",
    "**.write.runs[*]": "100%",
    "**.bits_a_weight": 0.01,
    "unquantized.*[*].probability": 0.002,
    "quantized.*[*].probability": 0.05,
    "**.logprobs": 0.4,
    "statistics.right_by_letter": 1,
    "statistics.right_by_rotation": 1,
    "arc.right_by_letter": 4,
    "probe": 0.05,
}
# Beside the clock: tokens closer than their precision can swap places in a list.
VARIES = ["**.write", "quantized.raw[*].token", "quantized.chat[*].token"]

FINDINGS = """
{quantized.name} takes {quantized.bytes / 1e9:.2f} GB, or {quantized.bits_a_weight:.1f} bits a \
weight.
It writes {1 / quantized.write.median:.2g} tokens a second.
By letter, it gets {arc.right_by_letter} of {arc.questions} ARC-Easy questions right.
"""


def likeliest(client: ollama.Client, name: str, *, raw: bool) -> list[dict[str, Any]]:
    listed = next_tokens(client, name, PROMPT, raw=raw)
    return [{"token": token, "probability": exp(listed[token])} for token in list(listed)[:TOP]]


def look_at(client: ollama.Client, name: str) -> dict[str, Any]:
    """Size, next tokens and speed. The first requests load the model and warm it up."""
    return describe(client, name) | {
        "raw": likeliest(client, name, raw=True),
        "chat": likeliest(client, name, raw=False),
        "write": summarise(
            [seconds_a_token(client, name, STORY, WRITTEN_TOKENS) for _ in range(REPEATS)]
        ),
    }


def ask(client: ollama.Client, name: str, shifts: int, question: Question) -> dict[str, Any]:
    rows = [letter_logprobs(client, name, question, shift) for shift in range(shifts)]
    rounded = [[None if each is None else round(each, 3) for each in row] for row in rows]
    return {"id": question.id, "answer": question.answer, "logprobs": rounded}


def mark(items: list[dict[str, Any]]) -> dict[str, Any]:
    rows = [row for item in items for row in item["logprobs"]]
    return {
        "questions": len(items),
        "right_by_letter": sum(chosen_option(i["logprobs"][0]) == i["answer"] for i in items),
        "letters_asked": sum(map(len, rows)),
        "letters_unlisted": sum(row.count(None) for row in rows),
        "prompts_unanswered": sum(chosen_option(row) is None for row in rows),
        "items": items,
    }


def measure(lab: Lab) -> dict[str, Any]:
    entry = roster_entry("ollama")
    names = {"quantized": entry["id"]}
    if control := unquantized_name(entry):
        names = {"unquantized": control} | names
    bank = read_bank(lab.input(STATISTICS_BANK))
    sample = arc.sample(ARC_QUESTIONS, lab.seed(SEED))
    with connect() as client:
        looks = lab.each("size and speed", names.values(), partial(look_at, client))
        twenty = lab.each("statistics", bank, partial(ask, client, entry["id"], 4))
        science = lab.each("ARC-Easy", sample, partial(ask, client, entry["id"], 1))
    by_rotation = sum(right_by_rotation(item["logprobs"], item["answer"]) for item in twenty)
    return dict(zip(names, looks, strict=True)) | {
        "prompt": PROMPT,
        "written_tokens": WRITTEN_TOKENS,
        "statistics": {"right_by_rotation": by_rotation} | mark(twenty),
        "arc": mark(science),
    }


def probe(lab: Lab) -> dict[str, Any]:
    name = roster_entry("ollama")["id"]
    with connect() as client:
        parameters = describe(client, name)["parameters"]
        return {"parameters": parameters, "top": likeliest(client, name, raw=True)[0]}


if __name__ == "__main__":
    Lab.main(measure, probe)
