"""A report on a bank, as tables for a terminal."""

from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from lab.kit.exams.report import rules_for

NAMES = {"text_normalised": "text per character"}


def print_report(report: dict[str, Any]) -> None:
    # Topics are the student's own words, so brackets and colons in them are not formatting.
    console = Console(markup=False, emoji=False, highlight=False)
    for block in _blocks(report):
        console.print(block)


def _blocks(report: dict[str, Any]) -> Iterator[Table | str]:
    bank = report["bank"]
    yield f"{bank['name']}: {bank['size']:,} questions. Keys: {_letters(bank['keys'])}."
    for model in report["models"]:
        yield f"\n{model['name']}"
        yield _scores(model)
        if bank["topics"]:
            yield _topics(model, bank["topics"])
    for pair in report["comparisons"]:
        yield f"\n{pair['first']} (first) minus {pair['second']} (second)"
        yield _gaps(pair)
    if report["comparisons"]:
        yield (
            "p is from the exact McNemar test, with no correction for making several tests.\n"
            "Questions needed is roughly how many would find a true gap of this size four times "
            "in five, at the 5% level. A gap seen on few questions is itself a rough guess."
        )


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column else "left", overflow="fold")
    return table


def _letters(counts: dict[str, int]) -> str:
    return ", ".join(f"{letter} {count}" for letter, count in counts.items())


def _scores(model: dict[str, Any]) -> Table:
    table = _table("Procedure", "Right", "Accuracy", "95% Wilson", "Chance", "Letters picked")
    for rule in rules_for(model):
        score = model[rule]
        table.add_row(
            NAMES.get(rule, rule),
            f"{score['right']}/{score['size']}",
            f"{score['accuracy']:.1%}",
            f"{score['low']:.1%}-{score['high']:.1%}",
            f"{score['chance']:.1%}",
            _letters(score["letters"]),
        )
    return table


def _topics(model: dict[str, Any], sizes: dict[str, int]) -> Table:
    rules = rules_for(model)
    table = _table("Topic", *(NAMES.get(rule, rule) for rule in rules))
    for topic, size in sizes.items():
        table.add_row(topic, *(f"{model[rule]['topics'][topic]['right']}/{size}" for rule in rules))
    return table


def _gaps(pair: dict[str, Any]) -> Table:
    table = _table("Procedure", "Gap, points", "First only", "Second only", "p", "Questions needed")
    for rule in rules_for(pair):
        test = pair[rule]
        needed = test["questions_needed"]
        table.add_row(
            NAMES.get(rule, rule),
            f"{100 * test['gap']:+.1f}",
            str(test["first_only"]),
            str(test["second_only"]),
            f"{test['p']:.3g}",
            f"{needed:,}" if needed else "cannot say" if test["gap"] else "no gap",
        )
    return table
