"""The labs that read the exam, on made-up answer sheets whose results can be worked by hand."""

import numpy as np
import pytest
from scipy.stats import hypergeom

from lab.kit.questions import Question
from lab.measuring.ch11_taking_a_test import marks
from lab.measuring.ch12_intervals import intervals
from lab.measuring.ch13_measuring_the_measurement import pairing
from lab.measuring.ch14_bias import baselines, subgroups


def item(answer, letters, characters=(5, 5, 5, 5)):
    """A question on which the model picked these letters under the four rotations."""
    rows = [[-1.0 if place == letter else -9.0 for place in range(4)] for letter in letters]
    return {
        "answer": answer,
        "characters": list(characters),
        "letter": {"logprobs": rows[0]},
        "text": {"logprobs": [-4.0, -3.0, -6.0, -7.0]},
        "rotation": {"logprobs": rows},
    }


# The key is option C, which the rotations move to B, then A, then D.
FOLLOWS_THE_KEY = item(2, [2, 1, 0, 3])
ALWAYS_A = item(2, [0, 0, 0, 0])


def test_following_an_option_is_told_from_staying_with_a_letter():
    found = marks.steadiness([FOLLOWS_THE_KEY, ALWAYS_A, ALWAYS_A, item(0, [0, 1, 1, 0])])
    assert found == {"same_option": 0.25, "same_letter": 0.5}


def test_one_question_in_full():
    shown = marks.in_full(item(2, [0, 0, 0, 0], characters=(1, 1, 1, 70)))
    assert [row["key"] for row in shown["rotations"]] == list("CBAD")
    assert [row["mark"] for row in shown["rotations"]] == ["wrong", "wrong", "right", "wrong"]
    expected = {"letter": "A", "text": "B", "text_normalised": "D", "rotation": "none"}
    assert shown["chosen"] == expected


def test_marks_are_filed_under_the_place_of_the_key():
    placed = subgroups.marks_by_place([FOLLOWS_THE_KEY, ALWAYS_A, item(1, [3, 3, 3, 3])])
    assert placed.astype(int).tolist() == [[1, 1, 1, 1], [1, 0, 0, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("characters", "expected"),
    [((9, 5, 5, 5), "longest"), ((2, 5, 5, 9), "shortest"), ((9, 9, 5, 5), "neither")],
)
def test_a_key_tied_for_length_is_neither_longest_nor_shortest(characters, expected):
    assert subgroups.key_length(item(0, [0] * 4, characters)) == expected


def test_a_source_is_tested_against_the_other_questions_only():
    # Half of the questions, and every right answer: the two most uneven tables there are.
    assert subgroups.against_the_rest(4, 10, 4, 20) == pytest.approx(
        2 * hypergeom.pmf(4, 20, 4, 10)
    )


def test_the_search_finds_a_planted_weak_source_and_skips_a_tiny_one(monkeypatch):
    monkeypatch.setattr(subgroups, "SHUFFLES", 50)
    sources = np.array(["weak"] * 20 + ["first", "second"] * 90 + ["tiny"] * 3)
    sound = np.arange(len(sources)) % 5 > 0
    scores = {"small": sound & (sources != "weak"), "medium": sound, "large": sound}
    found = subgroups.search(scores, sources, seed=0)
    assert [(t["source"], t["model"]) for t in found["tests"] if t["holm"] < 0.05] == [
        ("weak", "small")
    ]
    assert len(found["tests"]) == 9
    assert found["false_alarms_by_holm"] < found["false_alarms_by_p"]


def test_short_tests_count_leads_ties_and_findings():
    first = np.array([1] * 16 + [0] * 4 + [1] * 10 + [0] * 10 + [0] * 20)
    second = np.array([1] * 10 + [0] * 10 + [0] * 10 + [1] * 10 + [1] * 5 + [0] * 15)
    found = pairing.short_tests(first, second)
    assert found["leads"].tolist() == [6, 0, -5]
    assert [found[key] for key in ("ahead", "level", "behind", "found")] == [1, 1, 1, 1]


def test_an_interval_far_from_the_whole_score_is_counted_as_a_miss():
    sheet = np.array([1] * 20 + [1, 0] * 10 + [0] * 20)
    found = intervals.short_tests(sheet)
    assert (found["right"].tolist(), found["held"], found["spread"]) == ([20, 10, 0], 1, 0.5)


def test_blind_strategies_share_a_tie():
    bank = [
        Question("1", "?", ("aaa", "b", "c"), 0),
        Question("2", "?", ("aa", "bb", "c"), 1),
        Question("3", "?", ("aa", "b", "c"), 1),
        Question("4", "?", ("aa", "b", "cc"), 1),
    ]
    found = baselines.blind_scores(bank)
    assert (found["best_letter"], found["constant"]) == ("B", 0.75)
    assert (found["longest"], found["shortest"]) == (1.5 / 4, 1.5 / 4)


def test_overlap_tells_a_repeated_question_from_a_repeated_answer():
    training = [Question("t", "Which?", ("x", "y"), 0)]
    test = [
        Question("1", "Which?", ("y", "x"), 1),
        Question("2", "Which?", ("p", "q"), 0),
        Question("3", "Which one?", ("x", "y"), 0),
    ]
    found = baselines.overlap(test, training)
    assert (found["same_question"], found["same_answer_too"]) == (2, 1)
