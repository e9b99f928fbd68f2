"""The ways to give a model a multiple-choice question, and the rule that marks each one.

Nothing here needs a model. `lab.kit.scoring` turns a question with n options into an *item*,
a plain dictionary that is stored as JSON, and every rule below reads only that:

    {
      "id": "Mercury_417466",
      "topic": "Mercury",
      "answer": 0,                                 index of the right option
      "characters": [58, 54, 50, 43],              length of each option
      "letter":   {"logprobs": [n]},               of " A", " B", ... after the listed options
      "text":     {"logprobs": [n], "tokens": [n]},    of each option's words, summed; none listed
      "rotation": {"logprobs": [n][n]}             [shift][letter]; shift 0 is the letter prompt
    }

Under a shift, letter number `place` stands beside option `(place + shift) % n`.
Log-probabilities are natural logarithms over the whole vocabulary, not rescaled to the options.
An item holds only the procedures that were asked for.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import comb, exp
from typing import Any, NamedTuple

from lab.kit.questions import LETTERS, Question

Item = Mapping[str, Any]

PROCEDURES = ("letter", "text", "rotation")

# The text procedure's log-probabilities are marked twice: summed, and per character.
RULES = {"letter": "letter", "text": "text", "text_normalised": "text", "rotation": "rotation"}


class Request(NamedTuple):
    """Asks how likely a model is to follow `prompt` with `continuation`."""

    prompt: str
    continuation: str


def text_prompt(question: Question) -> str:
    """The prompt of lm-evaluation-harness's `arc_easy` task, which shows no options."""
    return f"Question: {question.text}\nAnswer:"


def letter_prompt(question: Question, shift: int = 0) -> str:
    """The question above its lettered options, starting from option number `shift`."""
    options = question.options[shift:] + question.options[:shift]
    lines = "".join(f"{LETTERS[place]}. {option}\n" for place, option in enumerate(options))
    return f"Question: {question.text}\n{lines}Answer:"


def requests(question: Question, procedure: str) -> list[Request]:
    """What a procedure asks of the model, in the order in which an item stores the replies."""
    # A word after "Answer:" starts with a space, and " A" is a different token from "A".
    if procedure == "text":
        return [Request(text_prompt(question), f" {option}") for option in question.options]
    count = len(question.options)
    shifts = {"letter": [0], "rotation": range(count)}[procedure]
    return [
        Request(letter_prompt(question, shift), f" {letter}")
        for shift in shifts
        for letter in LETTERS[:count]
    ]


def best(scores: Sequence[float]) -> int:
    """The index of the largest score. A tie goes to the first, as in lm-evaluation-harness."""
    return max(range(len(scores)), key=scores.__getitem__)


def rotation_letters(item: Item) -> list[int]:
    """The letter picked under each shift, with 0 for A."""
    return [best(row) for row in item["rotation"]["logprobs"]]


def rotation_choices(item: Item) -> list[int]:
    """The option picked under each shift, by its index in the original order."""
    letters = rotation_letters(item)
    return [(place + shift) % len(letters) for shift, place in enumerate(letters)]


def rotations_needed(options: int) -> int:
    """More than half of the rotations: three of four."""
    return options // 2 + 1


def choice(item: Item, rule: str) -> int | None:
    """The option that the model chose, or None if no option won enough of the rotations."""
    logprobs = item[RULES[rule]]["logprobs"]
    if rule == "rotation":
        [(option, votes)] = Counter(rotation_choices(item)).most_common(1)
        return option if votes >= rotations_needed(len(logprobs)) else None
    if rule == "text_normalised":
        lengths = item["characters"]
        return best([total / length for total, length in zip(logprobs, lengths, strict=True)])
    return best(logprobs)


def is_correct(item: Item, rule: str) -> bool:
    return bool(choice(item, rule) == item["answer"])


def chance(rule: str, options: int = 4) -> float:
    """How often a model that guesses afresh at every prompt is marked right."""
    if RULES[rule] != "rotation":
        return 1 / options
    ways = sum(
        comb(options, right) * (options - 1) ** (options - right)
        for right in range(rotations_needed(options), options + 1)
    )
    return float(ways / options**options)


def letter_mass(item: Item) -> float:
    """The probability that the model's next token is one of the offered letters at all."""
    return sum(exp(logprob) for logprob in item["letter"]["logprobs"])


def rounded(value: Any) -> Any:
    """An item with its log-probabilities cut to five decimals, past which float32 is noise."""
    if isinstance(value, dict):
        return {key: rounded(child) for key, child in value.items()}
    if isinstance(value, list):
        return [rounded(child) for child in value]
    return round(value, 5) if isinstance(value, float) else value
