"""MMLU: four-option questions on 57 school and professional subjects."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pyarrow import parquet

from lab.kit.data import DataSet, download, local_copy
from lab.kit.questions import LETTERS, Question

REVISION = "c30699e8356da336a370243923dbaf21066bb9fe"
MMLU = DataSet(
    name="MMLU",
    source=f"https://huggingface.co/datasets/cais/mmlu/tree/{REVISION}",
    licence="MIT",
    credit="Hendrycks et al. 2021",
)


def load(subject: str = "all", split: str = "test") -> list[Question]:
    """One subject's questions, such as "high_school_statistics", or all. Topics are subjects."""
    if folder := local_copy(f"mmlu/{split}"):
        records = list(_original_records(folder, split))
    else:
        address = MMLU.source.replace("/tree/", "/resolve/")
        path = download(f"{address}/all/{split}-00000-of-00001.parquet")
        records = parquet.read_table(path).to_pylist()
    seen: Counter[str] = Counter()
    questions = []
    for record in sorted(records, key=lambda record: record["subject"]):
        if subject in ("all", record["subject"]):
            seen[record["subject"]] += 1
            questions.append(from_record(record, f"{record['subject']}_{seen[record['subject']]}"))
    if not questions:
        raise ValueError(f"MMLU has no subject {subject!r}")
    MMLU.note(f"{subject} {split}", questions)
    return questions


def from_record(record: Mapping[str, Any], question_id: str) -> Question:
    """A question from the Hugging Face copy's layout, whose answer is 0 for A, or a letter."""
    answer = record["answer"]
    if answer in tuple(LETTERS):
        answer = LETTERS.index(answer)
    if type(answer) is not int:
        raise ValueError(f"the answer {answer!r} is neither a letter nor an option's index")
    options = tuple(choice.strip() for choice in record["choices"])
    text = record["question"].strip()
    return Question(question_id, text, options, answer, record.get("subject", ""))


def _original_records(folder: Path, split: str) -> Iterator[dict[str, Any]]:
    for path in folder.glob(f"*_{split}.csv"):
        subject = path.stem.removesuffix(f"_{split}")
        with path.open(encoding="utf-8", newline="") as lines:
            for text, *choices, answer in csv.reader(lines):
                yield {"question": text, "choices": choices, "answer": answer, "subject": subject}
