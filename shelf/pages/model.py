"""What a scan of one page finds."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from shelf.citing.names import NO_NAMES, Names
from shelf.errors import Problem

ROLE = r"\{(?P<role>[\w+:-]+)\}(?P<ticks>`+)(?P<content>[^`].*?)(?P=ticks)"
ROLE_PATTERN = re.compile(ROLE, re.DOTALL)
CITING_ROLES = ("glue", "glue:", "glue:any", "glue:text")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[^a-z\s])")


class Kind(Enum):
    CITATION = auto()
    CLAIM = auto()
    GIVEN = auto()
    NUMERAL = auto()
    WORKED = auto()
    TABLE = auto()
    WIDGET = auto()
    FIGURE = auto()
    GLUED = auto()


class Mention(NamedTuple):
    kind: Kind
    text: str
    file: str
    line: int
    passage: str = ""
    """The paragraph, cell or formula that it stands in, and where in it."""
    offset: int = 0
    in_solution: bool = False
    body: tuple[str, ...] = ()
    body_line: int = 0
    option: str = ""
    row: str = ""
    """The row of the table that it stands in, which is read as one sentence."""
    names: Names = NO_NAMES
    """Those of its page."""

    @property
    def sentence(self) -> str:
        starts = _sentence_starts(self.passage)
        number = bisect(starts, self.offset)
        stop = starts[number] if number < len(starts) else None
        return " ".join((self.row or self.passage[starts[number - 1] : stop] or self.text).split())


@lru_cache(maxsize=64)
def _sentence_starts(passage: str) -> list[int]:
    outside_roles = ROLE_PATTERN.sub(lambda role: "X" * len(role[0]), passage)
    return [0, *(found.end() for found in _SENTENCE_END.finditer(outside_roles))]


class Cell(NamedTuple):
    source: str
    line: int
    tags: tuple[str, ...]


class Formula(NamedTuple):
    title: str
    label: str
    summary: dict[str, str]
    """The source of its words, formula and symbols."""
    in_solution: bool


@dataclass
class Page:
    name: str
    path: Path
    label: str
    front_matter: dict[str, Any] = field(default_factory=dict)
    names: Names = NO_NAMES
    sources: list[str] = field(default_factory=list)
    """Its text, and the text of all that it includes."""
    mentions: list[Mention] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    notebook_code: list[str] = field(default_factory=list)
    """The code cells of an `.ipynb` page, which the build runs."""
    unclaimed: list[tuple[str, Mention]] = field(default_factory=list)
    """Each stretch of words outside a claim, with its markup masked, and where it starts."""
    formulas: list[Formula] = field(default_factory=list)
    conditions: dict[str, bool] = field(default_factory=dict)
    """Whether each lab that a passage waits on has run."""
    gathers: bool = False
    """Whether it shows things from all over the book, as the formula sheet does."""
    gated_solution: tuple[str, int] | None = None
    """The file and line of a `{solution-start}`, which sphinx-exercise cannot leave out."""
    problems: list[Problem] = field(default_factory=list)
