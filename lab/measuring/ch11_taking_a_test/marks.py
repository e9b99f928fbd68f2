"""What does each model score on each bank, and how much does that depend on the procedure?

Marks the log-probabilities that `exam` stored. No model is loaded.
"""

from collections.abc import Sequence
from math import exp
from statistics import fmean
from typing import Any

from lab.kit.exams.report import summarise
from lab.kit.procedures import (
    RULES,
    Item,
    chance,
    choice,
    letter_mass,
    rotation_choices,
    rotation_letters,
)
from lab.kit.questions import LETTERS
from lab.kit.roster import SIZES
from shelf import Lab

BANKS = ("statistics", "arc")
# The third statistics question, whose options are words of unequal length.
EXAMPLE = 2

# Another order of summing moves a log-probability by about 4e-5, and no mark in the exam hangs on
# so small a margin. One choice between two wrong options does, so a letter count may move by one.
PRECISION = {
    "statistics": 1e-9,
    "arc": 1e-9,
    "arc.*.*.letters.*": 1,
    "chance": 1e-9,
    "example": 1e-3,
    "**.letter_mass": "0.1%",
    "**.letter_probability": "0.1%",
}

FINDINGS = """
Accuracy on {arc.small.text.size:,d} ARC questions, where chance is {chance.text:.0%}:
  small: {arc.small.letter.accuracy:.1%} by letter, {arc.small.text.accuracy:.1%} by text
  medium: {arc.medium.letter.accuracy:.1%} by letter, {arc.medium.text.accuracy:.1%} by text
  large: {arc.large.letter.accuracy:.1%} by letter, {arc.large.text.accuracy:.1%} by text
"""


def steadiness(items: Sequence[Item]) -> dict[str, float]:
    """When the options rotate, does the model follow an option or stay with a letter?"""
    return {
        "same_option": fmean(len(set(rotation_choices(item))) == 1 for item in items),
        "same_letter": fmean(len(set(rotation_letters(item))) == 1 for item in items),
    }


def mark(items: Sequence[Item]) -> dict[str, Any]:
    scores = summarise(items)
    for score in scores.values():
        del score["topics"]
    return scores | steadiness(items) | {"letter_mass": fmean(map(letter_mass, items))}


def in_full(item: Item) -> dict[str, Any]:
    """One question's numbers, laid out to be marked by hand."""
    options = [
        {
            "letter": LETTERS[place],
            "letter_probability": exp(item["letter"]["logprobs"][place]),
            "text_logprob": item["text"]["logprobs"][place],
            "characters": characters,
        }
        for place, characters in enumerate(item["characters"])
    ]
    rotations = [
        {
            "key": LETTERS[(item["answer"] - shift) % len(options)],
            "picked": LETTERS[place],
            "mark": "right" if option == item["answer"] else "wrong",
        }
        for shift, (place, option) in enumerate(
            zip(rotation_letters(item), rotation_choices(item), strict=True)
        )
    ]
    chosen = {rule: choice(item, rule) for rule in RULES}
    return {
        "options": options,
        "rotations": rotations,
        "letter_mass": letter_mass(item),
        "chosen": {rule: "none" if at is None else LETTERS[at] for rule, at in chosen.items()},
    }


def measure(lab: Lab) -> dict[str, Any]:
    exam = lab.result("exam")
    result: dict[str, Any] = {
        bank: {role: mark(exam[role][bank]) for role in SIZES} for bank in BANKS
    }
    result["chance"] = {rule: chance(rule) for rule in RULES}
    result["example"] = {role: in_full(exam[role]["statistics"][EXAMPLE]) for role in SIZES}
    return result


if __name__ == "__main__":
    Lab.main(measure)
