"""How much probability does each model give to every option of every question?

Three sizes of model take two banks: twenty statistics questions written for this course, and a
random sample of ARC-Easy. Nothing is marked here. Every log-probability is kept, in the layout that
`lab.kit.procedures` describes, so that the labs which mark and compare them need no model.
"""

# This lab is chapter 11's. Its result is in format 1, which is tied to this file as it stands, so
# it can move to that chapter's folder only together with a new run, of over half an hour.

from functools import lru_cache, partial
from typing import Any

from lab.kit.banks import read_bank
from lab.kit.datasets import arc
from lab.kit.models import load_model
from lab.kit.procedures import rounded
from lab.kit.questions import Question
from lab.kit.roster import SIZES, roster_entry
from lab.kit.scoring import score
from shelf import Lab

STATISTICS_BANK = "statistics_bank.csv"
ARC_QUESTIONS = 1000
SEED = 0
QUESTIONS_PER_CHECKPOINT = 10
PROBE_QUESTIONS = 3

# In float32 the scorer is tested to this tolerance against two other ways of doing the same sums.
PRECISION = {"small": 1e-3, "medium": 1e-3, "large": 1e-3, "probe": 1e-3}

# A model is loaded only when it has questions left, so a resumed run skips the finished ones.
current_model = lru_cache(maxsize=1)(load_model)


def sit(role: str, questions: list[Question]) -> list[dict[str, Any]]:
    model, tokenizer = current_model(role)
    return [rounded(item) for item in score(model, tokenizer, questions)]


def measure(lab: Lab) -> dict[str, Any]:
    banks = {
        "statistics": read_bank(lab.input(STATISTICS_BANK)),
        "arc": arc.sample(ARC_QUESTIONS, lab.seed(SEED)),
    }
    result: dict[str, Any] = {}
    for role in SIZES:
        result[role] = {"name": roster_entry(role)["name"]}
        for bank, questions in banks.items():
            step = QUESTIONS_PER_CHECKPOINT
            pages = [questions[start : start + step] for start in range(0, len(questions), step)]
            answered = lab.each(f"{role} model, {bank}", pages, partial(sit, role))
            result[role][bank] = [item for page in answered for item in page]
    return result


def probe(lab: Lab) -> dict[str, Any]:
    return {"items": sit("small", read_bank(lab.input(STATISTICS_BANK))[:PROBE_QUESTIONS])}


if __name__ == "__main__":
    Lab.main(measure, probe)
