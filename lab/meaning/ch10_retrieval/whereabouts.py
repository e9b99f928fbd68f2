"""Where a returned piece, or a known answer, lies among the documents' sections."""

from typing import Any

from lab.kit.retrieval.pieces import Piece
from lab.meaning.ch10_retrieval.known_answers import Answer, is_hit

PLACES = ["right_section", "right_document", "other_document"]


def returned(piece: Piece, answers: list[Answer], sections: list[Piece]) -> dict[str, Any]:
    """What a search put first, and how near that lies to an answer."""
    touched = [section for section in sections if section.overlaps(piece)]
    in_section = any(is_hit(section, answers) for section in touched)
    in_document = any(piece.document == answer.document for answer in answers)
    place = PLACES[0 if in_section else 1 if in_document else 2]
    headings = [section.heading.split(" > ") for section in touched]
    sections_named = " / ".join(path[-1] for path in headings)
    return {"place": place, "title": headings[0][0], "section": sections_named, "text": piece.body}


def locate(answer: Answer, sections: list[Piece]) -> dict[str, Any]:
    section = next(section for section in sections if is_hit(section, [answer]))
    words_before = len(section.body.partition(answer.phrase)[0].split())
    return {"phrase": answer.phrase, "section": answer.section, "words_before": words_before}
