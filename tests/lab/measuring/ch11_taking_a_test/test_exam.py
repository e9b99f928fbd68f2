"""The course's own bank."""

from types import SimpleNamespace

from lab.kit.banks import read_bank
from lab.kit.roster import PROJECT
from lab.measuring.ch11_taking_a_test.course_bank import statistics_questions

INPUTS = PROJECT.lab / "inputs"


def test_the_course_and_the_score_command_read_the_same_questions():
    lab = SimpleNamespace(input=INPUTS.joinpath)
    assert statistics_questions(lab) == read_bank(INPUTS / "statistics_bank.csv")
