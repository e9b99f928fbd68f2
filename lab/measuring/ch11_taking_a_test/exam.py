"""How much probability does each model give to every option of every question?

Three sizes of model take two banks: twenty statistics questions written for this course, and a
random sample of ARC-Easy. Nothing is marked here. Every log-probability is kept, in the layout that
`lab.kit.procedures` describes, so that the labs which mark and compare them need no model.
"""

from functools import cache, partial
from itertools import batched
from typing import Any

from lab.kit.datasets import arc
from lab.kit.models import load_model
from lab.kit.procedures import rounded
from lab.kit.questions import Question
from lab.kit.roster import SIZES, roster_entry
from lab.kit.scoring import score
from lab.measuring.ch11_taking_a_test.course_bank import statistics_questions
from shelf import Lab

ARC_QUESTIONS = 1000
SEED = 0
QUESTIONS_PER_CHECKPOINT = 10
PROBE_QUESTIONS = 3

# In float32 the scorer is tested to this tolerance against two other ways of doing the same sums.
PRECISION = {"small": 1e-3, "medium": 1e-3, "large": 1e-3, "probe": 1e-3}

FINDINGS = """
Each model answered {len(small.statistics)} statistics questions and {len(small.arc):,d} from ARC.
The log-probability of the first question's first option is
  {small.statistics[0].text.logprobs[0]:.2f} for {small.name},
  {medium.statistics[0].text.logprobs[0]:.2f} for {medium.name},
  and {large.statistics[0].text.logprobs[0]:.2f} for {large.name}.
"""


def sit(lab: Lab, role: str, banks: dict[str, list[Question]]) -> dict[str, Any]:
    """One model's answers. The model is let go on return, so two are never in memory together."""
    # It is loaded at its first unanswered page, so a resumed run skips the models that are done.
    loaded = cache(partial(load_model, role))

    def answer(page: list[Question]) -> list[dict[str, Any]]:
        model, tokenizer = loaded()
        return rounded(score(model, tokenizer, page))

    answers: dict[str, Any] = {"name": roster_entry(role)["name"]}
    for bank, questions in banks.items():
        pages = map(list, batched(questions, QUESTIONS_PER_CHECKPOINT))
        answered = lab.each(f"{role} model, {bank}", pages, answer)
        answers[bank] = [item for page in answered for item in page]
    return answers


def measure(lab: Lab) -> dict[str, Any]:
    banks = {
        "statistics": statistics_questions(lab),
        "arc": arc.sample(ARC_QUESTIONS, lab.seed(SEED)),
    }
    return {role: sit(lab, role, banks) for role in SIZES}


def probe(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    return {"items": rounded(score(model, tokenizer, statistics_questions(lab)[:PROBE_QUESTIONS]))}


if __name__ == "__main__":
    Lab.main(measure, probe)
