"""What can be scored on ARC and MMLU with no model at all?

Three strategies that never read the question: always the same letter, the longest option and the
shortest. Then a search for the exam's ARC questions in ARC's own training split.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from lab.kit.datasets import arc, mmlu
from lab.kit.exams.report import describe_bank
from lab.kit.questions import Question
from shelf import Lab

SUBJECT = "high_school_statistics"

# Ratios of counts, with no model and nothing random in them.
PRECISION = {"banks": 1e-9, "subjects": 1e-9}

FINDINGS = """
Always answering {banks.arc.best_letter} scores {banks.arc.constant:.1%} on our ARC sample.
On {subjects[0].name:w} in MMLU, {subjects[0].best_letter} scores {subjects[0].constant:.1%}.
The longest option scores {banks.mmlu.longest:.1%} on all of MMLU.
Questions of our sample that ARC's training split repeats word for word: {overlap.same_question}.
"""


def by_length(question: Question, pick: Any) -> float:
    """The chance of being right by picking on length alone, with ties settled by lot."""
    lengths = [len(option) for option in question.options]
    wanted = pick(lengths)
    return (lengths[question.answer] == wanted) / lengths.count(wanted)


def blind_scores(questions: Sequence[Question]) -> dict[str, Any]:
    keys = describe_bank(questions)["keys"]
    letter = max(keys, key=keys.get)
    return {
        "size": len(questions),
        "keys": keys,
        "best_letter": letter,
        "constant": keys[letter] / len(questions),
        "longest": fmean(by_length(question, max) for question in questions),
        "shortest": fmean(by_length(question, min) for question in questions),
    }


def overlap(test: Sequence[Question], training: Sequence[Question]) -> dict[str, Any]:
    """Word-for-word repeats only: a question that was reworded passes unseen."""
    seen = {(question.text, question.options[question.answer]) for question in training}
    texts = {text for text, _ in seen}
    return {
        "training_size": len(training),
        "same_question": sum(question.text in texts for question in test),
        "same_answer_too": sum((q.text, q.options[q.answer]) in seen for q in test),
    }


def measure(lab: Lab) -> dict[str, Any]:
    science, everything = arc.sample(), mmlu.load()
    subjects: dict[str, list[Question]] = {}
    for question in everything:
        subjects.setdefault(question.topic, []).append(question)
    scores = {subject: blind_scores(questions) for subject, questions in subjects.items()}
    return {
        "banks": {
            "arc": {"name": "Our ARC-Easy sample"} | blind_scores(science),
            "mmlu": {"name": "All of MMLU"} | blind_scores(everything),
            "mmlu_statistics": {"name": "MMLU high-school statistics"} | scores[SUBJECT],
        },
        "subjects": [
            {"name": subject} | {key: score[key] for key in ("size", "best_letter", "constant")}
            for subject, score in sorted(scores.items(), key=lambda pair: -pair[1]["constant"])
        ],
        "overlap": overlap(science, arc.load(split="train")),
    }


if __name__ == "__main__":
    Lab.main(measure)
