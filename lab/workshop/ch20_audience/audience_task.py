"""The audience task: a question and a level go in, and an answer for that level comes out."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LEVELS = ("child", "student", "expert")
READERS = {"child": "a young child", "student": "a secondary-school student", "expert": "an expert"}


@dataclass(frozen=True)
class Example:
    id: str
    question: str
    level: str
    answer: str


def template(example: Example, encoder_decoder: bool) -> str:
    """What a model reads in training. Only a causal model must be shown where the answer starts."""
    if encoder_decoder:
        return f"Question: {example.question} Expertise level: {example.level}"
    return (
        f"### Question:\n{example.question}\n\n"
        f"### Expertise level:\n{example.level}\n\n"
        "### Answer:\n"
    )


def request(example: Example) -> str:
    """The same task in plain words, for a model that has not been trained on the template."""
    return f"Answer in one or two sentences, for {READERS[example.level]}. {example.question}"


def json_lines(path: Path, fields: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each line's place and its record, which must have exactly these fields."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"{place}: this is not JSON ({error.msg})") from None
        if not isinstance(record, dict) or set(record) != set(fields):
            raise ValueError(f"{place}: expected exactly the fields {', '.join(fields)}")
        yield place, record


def read_answers(path: Path, questions: Mapping[str, str]) -> dict[str, list[Example]]:
    """The training and validation examples. A line is a question, so its levels stay together."""
    splits: dict[str, list[Example]] = {"train": [], "validation": []}
    seen: set[str] = set()
    for place, record in json_lines(path, ("id", "split", *LEVELS)):
        _require_new_texts(place, record, seen)
        if record["id"] not in questions:
            raise ValueError(f"{place}: no question has the id {record['id']}")
        if record["split"] not in splits:
            raise ValueError(f"{place}: the split must be train or validation")
        if len({record[level] for level in LEVELS}) < len(LEVELS):
            raise ValueError(f"{place}: two levels have the same answer")
        splits[record["split"]] += [
            Example(record["id"], questions[record["id"]], level, record[level]) for level in LEVELS
        ]
    return splits


def read_cases(path: Path) -> list[Example]:
    """The test cases, each with its own question and one reference answer."""
    cases = []
    seen: set[str] = set()
    for place, record in json_lines(path, ("id", "question", "level", "answer")):
        _require_new_texts(place, record, seen)
        if record["level"] not in LEVELS:
            raise ValueError(f"{place}: the level must be one of {', '.join(LEVELS)}")
        cases.append(Example(**record))
    return cases


def load_splits(
    answers: Path, cases: Path, questions: Mapping[str, str]
) -> dict[str, list[Example]]:
    """All three splits. A question that is in two of them, however it is punctuated, is refused."""
    splits = read_answers(answers, questions) | {"test": read_cases(cases)}
    homes: dict[tuple[str, ...], str] = {}
    for name, examples in splits.items():
        for example in examples:
            home = homes.setdefault(tuple(re.findall(r"\w+", example.question.lower())), name)
            if home != name:
                raise ValueError(
                    f"{cases}, {answers}: {example.question!r} is in {home} and {name}"
                )
    return splits


def _require_new_texts(place: str, record: dict[str, Any], seen: set[str]) -> None:
    for field, value in record.items():
        if not isinstance(value, str) or not value.strip():
            raise ValueError(f"{place}: {field} must be text, and not empty")
    if record["id"] in seen:
        raise ValueError(f"{place}: the id {record['id']} is repeated")
    seen.add(record["id"])
