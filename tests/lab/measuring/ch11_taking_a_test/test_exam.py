"""The exam's bank, and how it handles its models."""

import weakref
from types import SimpleNamespace

from lab.kit.banks import read_bank
from lab.kit.roster import PROJECT, SIZES
from lab.measuring.ch11_taking_a_test import exam
from lab.measuring.ch11_taking_a_test.course_bank import statistics_questions

INPUTS = PROJECT.lab / "inputs"
LAB = SimpleNamespace(
    input=INPUTS.joinpath, seed=int, each=lambda step, items, work: list(map(work, items))
)


def test_the_exam_and_the_score_command_read_the_same_questions():
    assert statistics_questions(LAB) == read_bank(INPUTS / "statistics_bank.csv")


def test_each_model_is_loaded_once_and_only_after_the_last_has_gone(monkeypatch):
    class Model:
        pass

    alive, loads = weakref.WeakSet(), []

    def load_model(role):
        loads.append((role, len(alive)))
        alive.add(model := Model())
        return model, None

    monkeypatch.setattr(exam, "load_model", load_model)
    monkeypatch.setattr(exam, "score", lambda model, tokenizer, page: [q.id for q in page])
    monkeypatch.setattr(exam.arc, "sample", lambda size, seed: statistics_questions(LAB)[:13])
    answers = exam.measure(LAB)
    assert loads == [(role, 0) for role in SIZES]
    assert answers["large"]["arc"] == [f"q{number}" for number in range(1, 14)]
