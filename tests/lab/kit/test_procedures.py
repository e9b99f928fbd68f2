"""Prompts, marking rules and chance levels, on items small enough to mark by eye."""

from itertools import product
from math import log

import pytest

from lab.kit import procedures
from lab.kit.procedures import chance, choice, is_correct, requests
from lab.kit.questions import Question

QUESTION = Question("q1", "Which is a measure of spread?", ("mean", "range", "mode"), 1)


def picking(letters, answer=0):
    """An item whose model picks the given letter under each shift."""
    rows = [[-1.0 if place == pick else -5.0 for place in range(len(letters))] for pick in letters]
    return {"answer": answer, "rotation": {"logprobs": rows}, "letter": {"logprobs": rows[0]}}


def test_the_text_procedure_uses_the_arc_easy_prompt():
    prompt = "Question: Which is a measure of spread?\nAnswer:"
    assert requests(QUESTION, "text") == [(prompt, " mean"), (prompt, " range"), (prompt, " mode")]


def test_rotation_starts_from_the_letter_prompt_and_moves_the_options_up():
    asked = requests(QUESTION, "rotation")
    assert asked[:3] == requests(QUESTION, "letter")
    assert [request.continuation for request in asked] == [" A", " B", " C"] * 3
    assert asked[3].prompt == (
        "Question: Which is a measure of spread?\nA. range\nB. mode\nC. mean\nAnswer:"
    )


def test_a_reader_that_finds_the_right_words_is_right_under_every_rotation():
    prompts = [procedures.letter_prompt(QUESTION, shift) for shift in range(3)]
    letters = ["ABC".index(prompt[prompt.index(". range") - 1]) for prompt in prompts]
    assert procedures.rotation_choices(picking(letters)) == [1, 1, 1]


def test_always_picking_a_is_right_by_letter_but_chooses_nothing_under_rotation():
    item = picking([0, 0, 0, 0])
    assert is_correct(item, "letter")
    assert choice(item, "rotation") is None


def test_three_rotations_of_four_are_enough_and_two_are_not():
    assert is_correct(picking([0, 3, 2, 2]), "rotation")
    assert not is_correct(picking([0, 3, 0, 0]), "rotation")


@pytest.mark.parametrize("options", [2, 3, 4, 5])
@pytest.mark.parametrize("rule", ["letter", "rotation"])
def test_chance_is_the_share_of_all_possible_guesses_that_is_marked_right(rule, options):
    marks = [is_correct(picking(picks), rule) for picks in product(range(options), repeat=options)]
    assert chance(rule, options) == pytest.approx(sum(marks) / len(marks))


def test_chance_under_four_rotations():
    assert chance("rotation") == 13 / 256


def test_normalising_by_length_stops_favouring_short_options():
    item = {"characters": [2, 10], "text": {"logprobs": [-4.0, -5.0]}}
    assert (choice(item, "text"), choice(item, "text_normalised")) == (0, 1)


def test_a_tie_goes_to_the_first_option():
    assert choice({"letter": {"logprobs": [-3.0, -1.0, -1.0]}}, "letter") == 1


def test_letter_mass_adds_probabilities():
    item = {"letter": {"logprobs": [log(0.2), log(0.1)]}}
    assert procedures.letter_mass(item) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("options", "answer"), [(("one",), 0), (("one", ""), 0), (("a", "b"), 2), (("a", "b"), -1)]
)
def test_an_impossible_question_is_refused_by_name(options, answer):
    with pytest.raises(ValueError, match="question q7"):
        Question("q7", "Which?", options, answer)
