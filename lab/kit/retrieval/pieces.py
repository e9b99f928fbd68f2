"""Ways to cut a document into the pieces that a search ranks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from lab.kit.retrieval.documents import Document

WINDOW_WORDS = 120
OVERLAP_WORDS = 30


@dataclass(frozen=True)
class Piece:
    """Words `start:end` of a document. `heading` is empty unless it is put before the words."""

    document: str
    start: int
    end: int
    line: int
    heading: str
    body: str

    @property
    def text(self) -> str:
        return f"{self.heading}\n{self.body}" if self.heading else self.body

    def overlaps(self, other: "Piece") -> bool:
        return self.document == other.document and self.start < other.end and other.start < self.end


def windows(
    document: Document, size: int = WINDOW_WORDS, overlap: int = OVERLAP_WORDS
) -> list[Piece]:
    """Runs of `size` words, cut with no regard for sentences or headings."""
    return [_piece(document, *span) for span in _spans(0, len(document.words), size, overlap)]


def sections(document: Document, *, headings: bool = True) -> list[Piece]:
    """One piece a section, however long, after the headings that lead to it."""
    return [
        _piece(document, section.start, section.end, section.headings if headings else ())
        for section in document.sections
    ]


def section_windows(
    document: Document, size: int = WINDOW_WORDS, overlap: int = OVERLAP_WORDS
) -> list[Piece]:
    """Like `sections`, but a long section is cut into windows, each after the same headings."""
    return [
        _piece(document, *span, section.headings)
        for section in document.sections
        for span in _spans(section.start, section.end, size, overlap)
    ]


CUTS: dict[str, Callable[[Document], list[Piece]]] = {
    "windows": windows,
    "bare_sections": partial(sections, headings=False),
    "sections": sections,
    "section_windows": section_windows,
}


def cut(documents: Iterable[Document], how: str) -> list[Piece]:
    return [piece for document in documents for piece in CUTS[how](document)]


def _spans(start: int, end: int, size: int, overlap: int) -> Iterator[tuple[int, int]]:
    if not 0 <= overlap < size:
        raise ValueError(f"the overlap must be at least 0 and less than {size}, not {overlap}")
    while start < end:
        yield start, min(start + size, end)
        if start + size >= end:
            return
        start += size - overlap


def _piece(document: Document, start: int, end: int, headings: tuple[str, ...] = ()) -> Piece:
    body = " ".join(document.words[start:end])
    return Piece(document.name, start, end, document.lines[start], " > ".join(headings), body)
