"""Where a bank's questions are in a table or in lines of JSON. Nothing here opens a file."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from pathlib import Path

from lab.kit.datasets import arc, mmlu
from lab.kit.exams.tables import TOP_ROWS, Row, Table, TableError
from lab.kit.questions import LETTERS, Question

SYNONYMS = {
    "question text": "question",
    "correct answer": "answer",
    "answer key": "answer",
    "key": "answer",
    "subject": "topic",
}
# The ways to write a letter: b, B., B), (B), option B, choice B.
LETTER = re.compile(r"(?:(?:option|choice|answer) ?)?\(?([a-z])[.)]?", re.IGNORECASE)

# A place in the file, and a function that makes its question from a default id.
Entry = tuple[str, Callable[[str], Question]]


def table_entries(path: Path, tables: list[Table]) -> Iterable[Entry]:
    """The bank is the table that shows a header, or else a first row in MMLU's layout."""
    headed = [table for table in tables if any(map(_is_header, table.top))]
    if len(sheets := [repr(table.sheet) for table in headed if table.sheet]) > 1:
        names = " and ".join(sheets)
        raise TableError(f"{path}: the sheets {names} each hold a bank. Keep one in this file.")
    if headed:
        return _headed_entries(path, list(headed[0].rows))
    for table in tables:
        if _is_mmlu(table.top):
            return _mmlu_entries(path, table.rows)
    if not any(table.top for table in tables):
        return []
    raise TableError(
        f"{path}: no header in the first {TOP_ROWS} rows. "
        "One row must name the columns: question, A, B, ..., answer, and topic if you like. "
        "Only MMLU's layout needs none: a question, four options and a letter."
    )


def json_entries(text: str) -> Iterable[Entry]:
    lines = enumerate(text.split("\n"), start=1)
    return ((f"line {number}", partial(_from_json, line)) for number, line in lines if line.strip())


def folded(text: str) -> str:
    """The same for any two spellings that a reader would call the same name."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".:")


def _column_name(cell: str) -> str:
    name = folded(cell.replace("_", " "))
    letter = LETTER.fullmatch(name)
    return letter[1].upper() if letter else SYNONYMS.get(name, name)


def _is_header(row: Row) -> bool:
    names = set(map(_column_name, row.cells))
    return "question" in names and ("answer" in names or {"A", "B"} <= names)


def _below_title(rows: Iterable[Row]) -> Iterator[Row]:
    return dropwhile(lambda row: sum(map(bool, row.cells)) <= 2, rows)


def _is_mmlu(rows: list[Row]) -> bool:
    """Whether the first row of the table has a key in its sixth cell, and nothing after it."""
    first = next(_below_title(rows), None)
    end = first.cells[5:] if first else []
    return bool(end) and end[0].upper() in tuple("ABCD") and not any(end[1:])


@dataclass(frozen=True)
class _Layout:
    """Which column holds what. In MMLU's layout an answer is always a letter."""

    columns: dict[str, int]
    width: int
    topic: str = ""
    letters_only: bool = False

    def question(self, row: Row, default_id: str) -> Question:
        for column in self.columns.values():
            if column in row.unreadable:
                raise ValueError(row.unreadable[column])
        if any(row.cells[self.width :]):
            raise ValueError(
                f"it has more cells than the {self.width} columns. "
                "Put quotes around any cell that holds a comma or a semicolon"
            )
        cells = row.cells + [""] * self.width
        cell = {name: cells[column] for name, column in self.columns.items()}
        if not cell["question"]:
            raise ValueError("the question is empty")
        options = [cell[letter] for letter in LETTERS if letter in cell]
        while options and not options[-1]:
            options.pop()
        if "" in options:
            raise ValueError(
                f"option {LETTERS[options.index('')]} is empty, but a later one is not"
            )
        if len(options) < 2:
            raise ValueError(f"a question needs at least two options, and this has {len(options)}")
        _refuse_repeated_options(options)
        answer = _answer(cell["answer"], options, self.letters_only)
        topic = cell.get("topic", self.topic)
        return Question(
            cell.get("id") or default_id, cell["question"], tuple(options), answer, topic
        )


def _headed_entries(path: Path, rows: list[Row]) -> Iterable[Entry]:
    start = next(index for index, row in enumerate(rows) if _is_header(row))
    header = rows[start]
    where = f"{path}, {header.place}"
    columns: dict[str, int] = {}
    for column, name in enumerate(map(_column_name, header.cells)):
        known = name in ("question", "answer", "topic", "id", *LETTERS)
        if known and columns.setdefault(name, column) != column:
            raise TableError(f"{where}: two columns of the header stand for {name}. Rename one.")
    options = max(2, sum(letter in columns for letter in LETTERS))
    for name in ("answer", *LETTERS[:options]):
        if name not in columns:
            raise TableError(f"{where}: the header has no column named {name}.")
    layout = _Layout(columns, width=len(header.cells))
    # Banks pasted one below another repeat the header.
    body = [row for row in rows[start + 1 :] if row.cells != header.cells]
    return [(row.place, partial(layout.question, row)) for row in body]


def _mmlu_entries(path: Path, rows: Iterable[Row]) -> Iterable[Entry]:
    columns = {name: column for column, name in enumerate(["question", *"ABCD", "answer"])}
    subject = re.fullmatch(r"(.+)_(?:test|dev|val)", path.stem)
    layout = _Layout(columns, len(columns), subject[1] if subject else "", letters_only=True)
    return ((row.place, partial(layout.question, row)) for row in _below_title(rows))


def _from_json(line: str, default_id: str) -> Question:
    try:
        record = json.loads(line)
        is_arc = "answerKey" in record or "answer" not in record
        question = arc.from_record(record) if is_arc else mmlu.from_record(record, default_id)
    except json.JSONDecodeError as error:
        raise ValueError(f"this is not JSON ({error.msg} at column {error.colno})") from None
    except KeyError as error:
        raise ValueError(f"the field {error} is missing") from None
    except (TypeError, AttributeError):
        raise ValueError("this record is in neither ARC's layout nor MMLU's") from None
    _refuse_repeated_options(question.options)
    return question


def _refuse_repeated_options(options: Iterable[str]) -> None:
    # Case counts, because the genotypes Aa and aa are different options.
    letter_of: dict[str, str] = {}
    for letter, option in zip(LETTERS, options, strict=False):
        if letter_of.setdefault(option, letter) != letter:
            raise ValueError(f"options {letter_of[option]} and {letter} are both {option!r}")


def _answer(answer: str, options: list[str], letters_only: bool) -> int:
    """An answer is an option's letter or its text, and must point at one option only."""
    if not answer:
        raise ValueError("the answer is missing")
    readings = set()
    letter = LETTER.fullmatch(answer)
    if letter and letter[1].upper() in LETTERS[: len(options)]:
        readings.add(LETTERS.index(letter[1].upper()))
    if not letters_only:
        if answer in options:
            readings.add(options.index(answer))
        else:
            readings |= {i for i, option in enumerate(options) if folded(option) == folded(answer)}
    if not readings:
        raise ValueError(
            f"the answer {answer!r} is neither one letter from A to {LETTERS[len(options) - 1]} "
            "nor the text of an option"
        )
    if len(readings) > 1:
        letters = [LETTERS[index] for index in sorted(readings)]
        raise ValueError(
            f"the answer {answer!r} is ambiguous: it could mean option {' or '.join(letters)}. "
            f"Write {' or '.join(f'({letter})' for letter in letters)}, with the brackets"
        )
    return readings.pop()
