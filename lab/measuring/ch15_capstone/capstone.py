"""Does the medium model know everyday measures better than the small one?

The finished example of the capstone. It scores its bank with the functions behind
`python -m lab.score`, so the numbers are those which that command prints.

The plan: one test, medium against small by the text procedure, exact McNemar at the 5% level.
Letters, rotations and topics are described, not tested.
"""

from dataclasses import asdict
from typing import Any

from lab.kit.banks import read_bank
from lab.kit.exams.report import compare, describe_bank
from lab.kit.exams.sitting import sit_all
from lab.kit.procedures import PROCEDURES
from lab.kit.stats.statistics import detectable_gap, questions_needed
from shelf import Lab

BANK = "capstone_bank.csv"
ROLES = ["medium", "small"]
GAP_WORTH_FINDING = 0.2
# About right for two models that disagree on a quarter of the questions.
ASSUMED_VARIANCE = 0.25

# The scorer is tested to 1e-3 in float32. No mark here hangs on so small a margin, so the counts
# are exact, and the rest is arithmetic on them.
PRECISION = {
    "models[*].items": 1e-3,
    "probe": 1e-3,
    "plan": 1e-9,
    "models": 1e-9,
    "comparisons": 1e-9,
}

FINDINGS = """
By the text procedure, of {bank.size} questions,
  {models[0].name} got {models[0].text.right} right,
  and {models[1].name} got {models[1].text.right}.
The exact McNemar test gives p = {comparisons[0].text.p:.2g}.
"""


def measure(lab: Lab) -> dict[str, Any]:
    questions = read_bank(lab.input(BANK))
    models = sit_all(ROLES, questions, PROCEDURES)
    for model in models:
        del model["device"]  # It is not a finding, and a lab's result records its machine anyway.
    return {
        "plan": {
            "gap": GAP_WORTH_FINDING,
            "variance": ASSUMED_VARIANCE,
            "questions_needed": questions_needed(GAP_WORTH_FINDING, ASSUMED_VARIANCE),
            "detectable_gap": detectable_gap(len(questions), ASSUMED_VARIANCE),
        },
        "bank": describe_bank(questions),
        "questions": [asdict(question) for question in questions],
        "comparisons": compare(models),
        "models": models,
    }


def probe(lab: Lab) -> dict[str, Any]:
    [model] = sit_all(["small"], read_bank(lab.input(BANK))[:2], ["text"])
    return {"items": model["items"]}


if __name__ == "__main__":
    Lab.main(measure, probe)
