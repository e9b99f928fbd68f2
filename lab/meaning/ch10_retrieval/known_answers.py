"""Questions whose answers were fixed before any search, and the one rule that marks a piece."""

import csv
from dataclasses import dataclass
from pathlib import Path

from lab.kit.retrieval.pieces import Piece


@dataclass(frozen=True)
class Answer:
    """A short phrase, quoted from a section, that answers the question."""

    document: str
    section: str
    phrase: str


def read_questions(path: Path) -> dict[str, list[Answer]]:
    """Each question with its answers, the main one first. A question takes one row an answer."""
    questions: dict[str, list[Answer]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            answer = Answer(row["document"], row["section"], row["answer"])
            questions.setdefault(row["question"], []).append(answer)
    return questions


def is_hit(piece: Piece, answers: list[Answer]) -> bool:
    """A piece is a hit if it comes from an answer's document and holds that answer's phrase."""
    return any(piece.document == a.document and a.phrase in piece.body for a in answers)


def hits(pieces: list[Piece], answers: list[Answer]) -> set[int]:
    """Which pieces are hits. Having none is a mistake in the answers, not a miss by the search."""
    found = {index for index, piece in enumerate(pieces) if is_hit(piece, answers)}
    if not found:
        raise ValueError(f"no piece of {answers[0].document} holds {answers[0].phrase!r}")
    return found
