"""What are the twenty statistics questions, and does a second reading agree with their keys?

A language model wrote the questions and the keys. The second reading is also a model's, made
separately and without sight of the keys.
"""

import csv
from typing import Any

from lab.kit.exams.report import describe_bank
from lab.kit.questions import LETTERS
from lab.measuring.ch11_taking_a_test.course_bank import statistics_questions
from shelf import Lab

SECOND_READING = "statistics_bank_second_reading.csv"

FINDINGS = """
The bank has {size} questions. Its keys are {keys.A} A, {keys.B} B, {keys.C} C and {keys.D} D.
The second reading, also a model's, agrees with {agreed} of them.
"""


def measure(lab: Lab) -> dict[str, Any]:
    questions = statistics_questions(lab)
    with lab.input(SECOND_READING).open(encoding="utf-8", newline="") as lines:
        second = {row["id"]: row for row in csv.DictReader(lines)}
    rows = [
        {
            "text": question.text,
            "options": question.options,
            "topic": question.topic,
            "key": LETTERS[question.answer],
            "second_reading": second[question.id]["answer"],
            "reason": second[question.id]["reason"],
        }
        for question in questions
    ]
    agreed = sum(row["key"] == row["second_reading"] for row in rows)
    return describe_bank(questions) | {"agreed": agreed, "questions": rows}


if __name__ == "__main__":
    Lab.main(measure)
