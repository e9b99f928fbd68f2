"""From scored items to the numbers of a report on a bank: scores, letters, topics and gaps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from lab.kit.procedures import RULES, Item, chance, choice, is_correct, rotation_letters
from lab.kit.questions import LETTERS, Question
from lab.kit.stats import statistics


def describe_bank(questions: Sequence[Question]) -> dict[str, Any]:
    options = max(len(question.options) for question in questions)
    return {
        "size": len(questions),
        "keys": _count_letters((question.answer for question in questions), options),
        "topics": dict(Counter(question.topic for question in questions if question.topic)),
    }


def rules_for(scored: Item) -> list[str]:
    """The marking rules that an item, or a model's summary, has the numbers for."""
    return [rule for rule, procedure in RULES.items() if procedure in scored]


def summarise(items: Sequence[Item]) -> dict[str, Any]:
    """One model's results under each rule."""
    options = max(len(item["characters"]) for item in items)
    topics: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        topics[item["topic"]].append(item)
    return {
        rule: _accuracy(items, rule)
        | {
            "chance": fmean(chance(rule, len(item["characters"])) for item in items),
            "letters": _count_letters(_picks(items, rule), options),
            "topics": {topic: _accuracy(group, rule) for topic, group in topics.items() if topic},
        }
        for rule in rules_for(items[0])
    }


def compare(models: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The paired test for each pair of models, under each rule. A gap is first minus second."""
    return [
        {"first": first["name"], "second": second["name"]}
        | {rule: _paired(first["items"], second["items"], rule) for rule in rules_for(first)}
        for first, second in combinations(models, 2)
    ]


def _count_letters(picks: Iterable[int | None], options: int) -> dict[str, int]:
    counts = Counter(picks)
    return {letter: counts[place] for place, letter in enumerate(LETTERS[:options])}


def _picks(items: Sequence[Item], rule: str) -> Sequence[int | None]:
    if rule == "rotation":
        return [letter for item in items for letter in rotation_letters(item)]
    return [choice(item, rule) for item in items]


def _accuracy(items: Sequence[Item], rule: str) -> dict[str, Any]:
    return statistics.accuracy([is_correct(item, rule) for item in items])


def _paired(first: Sequence[Item], second: Sequence[Item], rule: str) -> dict[str, Any]:
    marks = [[is_correct(item, rule) for item in items] for items in (first, second)]
    table, size = statistics.two_by_two(*marks), len(first)
    gap = (table.first_only - table.second_only) / size
    error = statistics.paired_se(*marks) if size > 1 else None
    return table._asdict() | {
        "gap": gap,
        "standard_error": error,
        "p": statistics.mcnemar(table.first_only, table.second_only),
        # With no gap there is nothing to find, and with no spread nothing to estimate it from.
        "questions_needed": (
            statistics.questions_needed(gap, size * error**2) if gap and error else None
        ),
    }
