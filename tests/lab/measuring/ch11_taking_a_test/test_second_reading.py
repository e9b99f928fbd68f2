"""The statistics bank's keys against a second, model-labelled reading made without seeing them."""

import csv

from lab.kit.banks import read_bank
from lab.kit.questions import LETTERS
from lab.kit.roster import PROJECT

INPUTS = PROJECT.lab / "measuring/ch11_taking_a_test/inputs"


def test_both_readings_give_the_same_keys():
    with (INPUTS / "statistics_bank_second_reading.csv").open(encoding="utf-8") as lines:
        second = {row["id"]: row["answer"] for row in csv.DictReader(lines)}
    bank = read_bank(PROJECT.lab / "inputs/statistics_bank.csv")
    assert {question.id: LETTERS[question.answer] for question in bank} == second
