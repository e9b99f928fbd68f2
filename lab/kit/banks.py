"""Read a bank of multiple-choice questions from a file, or say exactly what is wrong with it.

A bank is a table with the columns question, A, B, ..., answer and perhaps topic and id; or MMLU's
CSV, which has no header; or ARC's or MMLU's JSON lines.

Reading goes one way: `tables` turns the file into rows, `layouts` finds the questions in them, and
this module checks them as a whole.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lab.kit.exams.layouts import Entry, folded, json_entries, table_entries
from lab.kit.exams.tables import SUFFIXES, TableError, read_tables, read_text
from lab.kit.questions import Question

MAX_QUESTIONS = 20_000
MAX_PROBLEMS_SHOWN = 20


class BankError(ValueError):
    """A bank that cannot be scored. Each line of the message names a file, a row and a cause."""


def read_bank(path: Path, encoding: str = "utf-8-sig") -> list[Question]:
    """The bank's questions in order. Without an id column they are named q1, q2, and so on."""
    try:
        entries = list(islice(_entries(path, encoding), MAX_QUESTIONS + 1))
    except TableError as error:
        raise BankError(str(error)) from None
    except OSError as error:
        raise BankError(f"{path}: {error.strerror}.") from None
    if not entries:
        raise BankError(f"{path}: there are no questions in it.")
    if len(entries) > MAX_QUESTIONS:
        raise BankError(f"{path}: a bank holds at most {MAX_QUESTIONS:,} questions. Split it.")

    questions, problems = [], []
    place_of: dict[str, str] = {}
    spelling_of: dict[str, str] = {}
    for number, (place, make) in enumerate(entries, start=1):
        try:
            question = make(f"q{number}")
            if place_of.setdefault(question.id, place) != place:
                raise ValueError(f"the id {question.id!r} is also that of {place_of[question.id]}")
        except ValueError as error:
            problems.append(f"{path}, {place}: {error}.")
            continue
        topic = spelling_of.setdefault(folded(question.topic), question.topic)
        questions.append(replace(question, topic=topic))
    if problems:
        hidden = len(problems) - MAX_PROBLEMS_SHOWN
        more = [f"{path}: and {hidden:,} more."] if hidden > 0 else []
        raise BankError("\n".join(problems[:MAX_PROBLEMS_SHOWN] + more))
    return questions


def _entries(path: Path, encoding: str) -> Iterable[Entry]:
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        return table_entries(path, read_tables(path, encoding))
    if suffix == ".jsonl":
        return json_entries(read_text(path, encoding))
    raise BankError(f"{path}: a bank is a .csv, .tsv, .xlsx or .jsonl file. Save it as one.")
