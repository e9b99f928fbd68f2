"""The twenty statistics questions that were written for this course."""

import csv

from lab.kit.questions import LETTERS, Question
from shelf import Lab


def statistics_questions(lab: Lab) -> list[Question]:
    with lab.input("statistics_bank.csv").open(encoding="utf-8", newline="") as lines:
        return [
            Question(
                id=f"q{number}",
                text=row["question"],
                options=(row["A"], row["B"], row["C"], row["D"]),
                answer=LETTERS.index(row["answer"]),
                topic=row["topic"],
            )
            for number, row in enumerate(csv.DictReader(lines), start=1)
        ]
