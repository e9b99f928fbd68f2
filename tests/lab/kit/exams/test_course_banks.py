"""The two banks that the course wrote for itself have the shape and the keys that it claims."""

import calendar
import re
from collections import Counter
from pathlib import Path

import pytest
from scipy import constants

from lab.kit.banks import read_bank

INPUTS = Path(__file__).parents[4] / "lab" / "inputs"
CAPSTONE = read_bank(INPUTS / "capstone_bank.csv")
AMOUNTS = {"one": 1, "two": 2, "three": 3, "five": 5, "half": 1 / 2, "a quarter": 1 / 4}
POWERS = {"ten": 1, "hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
POWERS |= {"quadrillion": 15}


def unit(word):
    name = {"feet": "foot", "inches": "inch"}.get(word, word.removesuffix("s"))
    return 1 if name == "second" else getattr(constants, name)


def is_true(question, option):
    """Whether an option answers a capstone question, according to SciPy and Python's calendar."""
    if found := re.fullmatch(r"How many days are there in ([A-Z]\w+)\?", question):
        return int(option) == calendar.monthrange(2001, [*calendar.month_name].index(found[1]))[1]
    if found := re.fullmatch(
        rf"How many (\w+) are there in ({'|'.join(AMOUNTS)}).* (\w+)\?", question
    ):
        return int(option) == pytest.approx(AMOUNTS[found[2]] * unit(found[3]) / unit(found[1]))
    if found := re.fullmatch(r"Which (month|day) comes straight (after|before) (\w+)\?", question):
        names = list(calendar.day_name) if found[1] == "day" else calendar.month_name[1:]
        step = 1 if found[2] == "after" else -1
        return option == names[(names.index(found[3]) + step) % len(names)]
    found = re.fullmatch(r"Which metric prefix means one (\w+?)(th)?\?", question)
    meant = 10.0 ** (POWERS[found[1]] * (-1 if found[2] else 1))
    return getattr(constants, option.replace("deca", "deka")) / meant == pytest.approx(1)


@pytest.mark.parametrize("question", CAPSTONE, ids=lambda question: question.id)
def test_a_capstone_question_has_one_true_option_and_it_is_the_key(question):
    true = [i for i, option in enumerate(question.options) if is_true(question.text, option)]
    assert true == [question.answer]


def test_capstone_keys_are_balanced_within_each_topic():
    counts = Counter((question.topic, question.answer) for question in CAPSTONE)
    assert list(counts.values()) == [3] * 16


def test_statistics_keys_and_topics_are_uneven():
    questions = read_bank(INPUTS / "statistics_bank.csv")
    assert Counter(question.answer for question in questions) == {0: 2, 1: 8, 2: 8, 3: 2}
    sizes = Counter(question.topic for question in questions).values()
    assert (len(sizes), min(sizes), max(sizes)) == (9, 1, 4)
