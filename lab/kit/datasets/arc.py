"""ARC: science questions from school exams, with the exams' own keys."""

import json
import random
import re
from collections.abc import Mapping
from typing import Any

from pyarrow import parquet

from lab.kit.data import DataSet, download, local_copy
from lab.kit.questions import Question

REVISION = "210d026faf9955653af8916fad021475a3f00453"
ARC = DataSet(
    name="ARC",
    source=f"https://huggingface.co/datasets/allenai/ai2_arc/tree/{REVISION}",
    licence="CC BY-SA 4.0",
    credit="Clark et al. 2018, Allen Institute for AI",
)
LOCAL_SPLITS = {"train": "Train", "validation": "Dev", "test": "Test"}


def load(level: str = "Easy", split: str = "test") -> list[Question]:
    """Every question of ARC-Easy or ARC-Challenge. A question's topic is its source exam."""
    if path := local_copy(f"arc/ARC-{level}-{LOCAL_SPLITS[split]}.jsonl"):
        with path.open(encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
    else:
        folder = ARC.source.replace("/tree/", "/resolve/")
        path = download(f"{folder}/ARC-{level}/{split}-00000-of-00001.parquet")
        records = parquet.read_table(path).to_pylist()
    questions = [from_record(record) for record in records]
    ARC.note(f"{level} {split}", questions)
    return questions


def sample(size: int = 1000, seed: int = 0) -> list[Question]:
    """Four-option ARC-Easy test questions in a random order.

    With the same seed a smaller sample is the start of a larger one, so the defaults give the
    exam's bank and `sample(200)` gives its first two hundred questions.
    """
    questions = [question for question in load() if len(question.options) == 4]
    if size > len(questions):
        raise ValueError(f"ARC-Easy has {len(questions):,} four-option questions, not {size:,}")
    # Of Python's random functions, only random() promises the same numbers in every version.
    generator = random.Random(seed)
    return sorted(questions, key=lambda _: generator.random())[:size]


def from_record(record: Mapping[str, Any]) -> Question:
    """A question from the original release's layout or from the Hugging Face copy's."""
    if isinstance(record["question"], str):
        text = record["question"]
        labels, options = record["choices"]["label"], record["choices"]["text"]
    else:
        text, choices = record["question"]["stem"], record["question"]["choices"]
        labels, options = ([choice[field] for choice in choices] for field in ("label", "text"))
    # Some exams label their options 1 to 4, so the key is looked up, never read as a letter.
    key = record["answerKey"]
    if labels.count(key) != 1:
        raise ValueError(f"the answer {key!r} must be exactly one of the labels {labels}")
    exam = re.split(r"[_\d]", record["id"])[0]
    return Question(record["id"], text, tuple(options), labels.index(key), exam)
