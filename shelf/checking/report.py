"""What the checker found: the problems, and every use of a recorded value."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from shelf.citing.citations import Citation, split_at_divider
from shelf.citing.evaluation import Term
from shelf.citing.names import Names
from shelf.errors import CitationError, Problem, ShelfError, Verdict
from shelf.pages.model import CITING_ROLES, ROLE_PATTERN, Mention, Page
from shelf.store.lock import Entry, Lock
from shelf.store.precision import EXACT, Tolerance
from shelf.store.results import Results, Value


class Use(NamedTuple):
    page: Page
    mention: Mention
    operands: tuple[Value, ...]
    citation: Citation | None = None
    """What is printed, unless the values are only compared or handed to a widget."""
    term: Term | None = None
    """What a claim compares."""


@dataclass
class Report:
    results: Results
    offers_notebooks: bool = False
    pages: dict[str, Page] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)
    problems: list[Problem] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    citations: dict[str, Citation] = field(default_factory=dict)
    """By the text of the role, with its names written out."""
    claims: set[str] = field(default_factory=set)
    inferred: dict[str, Tolerance] = field(default_factory=dict)
    """For floats with no recorded precision, from the digits that the book prints."""

    def add(self, mention: Mention, verdict: Verdict, message: str) -> None:
        self.problems.append(Problem(mention.file, mention.line, verdict, message))

    def refuse(self, mention: Mention, error: CitationError | ShelfError) -> None:
        if isinstance(error, ShelfError):
            self.problems.append(error.problem)
        else:
            self.add(mention, error.verdict, str(error))

    def tolerance(self, value: Value) -> Tolerance:
        return value.tolerance or self.inferred.get(value.key, EXACT)

    def entry(self, value: Value) -> Entry:
        return Entry(value.value, self.tolerance(value))

    @cached_property
    def cited(self) -> dict[str, tuple[Value, list[Use]]]:
        """Each cited value and its uses, by key."""
        cited: dict[str, tuple[Value, list[Use]]] = {}
        for use in self.uses:
            for value in use.operands:
                cited.setdefault(value.key, (value, []))[1].append(use)
        return cited

    @cached_property
    def uses_by_result(self) -> dict[str, list[Use]]:
        uses = defaultdict(list)
        for use in self.uses:
            for stem in {value.stem for value in use.operands}:
                uses[stem].append(use)
        return uses

    def problems_on(self, page: Page) -> list[Problem]:
        """Its own, then those of results, figures and included files, which may touch any page."""
        own = [problem for problem in self.problems if problem.file == page.label]
        return own + self._problems_on_no_page

    @cached_property
    def _problems_on_no_page(self) -> list[Problem]:
        labels = {page.label for page in self.pages.values()}
        return [problem for problem in self.problems if problem.file not in labels]

    def reading(self, mention: Mention) -> str:
        """A mention's sentence as a reader sees it, with today's values in place of the roles."""
        return self._fill(mention.sentence, mention.names)

    def _fill(self, text: str, names: Names) -> str:
        def replace(role: re.Match[str]) -> str:
            if role["role"] in CITING_ROLES:
                with suppress(CitationError, KeyError):
                    citation = self.citations[names.expand(role["content"].replace("\n", " "))]
                    return " ".join(citation.printed.text.split())
            if role["role"] in ("claim", "given"):
                return self._fill(split_at_divider(role["content"])[0], names)
            return role[0]

        return ROLE_PATTERN.sub(replace, text)

    def sentences(self, mentions: list[Mention]) -> tuple[str, ...]:
        """One line for each distinct sentence."""
        lines: dict[tuple[str, str], str] = {}
        for mention in mentions:
            reading = self.reading(mention)
            lines.setdefault((mention.file, reading), f"{mention.file}:{mention.line}: {reading}")
        return tuple(lines.values())
