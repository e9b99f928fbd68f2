"""Which recorded values a site may hold. Whatever publishes a value asks here."""

from collections import defaultdict

from shelf.checking.report import Report, Use
from shelf.pages.model import Kind
from shelf.store.results import Result, Value


class Edition:
    """A lab's result is published whole, and any other file only as far as the book cites it.

    Without solutions no file is whole, and a value must be printed: the operand of a sum or of a
    claim may be just what an exercise asks for.
    """

    def __init__(self, report: Report, *, has_solutions: bool) -> None:
        self.report, self.has_solutions = report, has_solutions
        self.values: dict[str, dict[str, Value]] = defaultdict(dict)
        """What is cited and may be shown, by result and key."""
        self.pages: dict[str, dict[str, None]] = defaultdict(dict)
        """The pages that cite each of those keys."""
        self.pages_by_result: dict[str, set[str]] = defaultdict(set)
        for use in report.uses:
            if has_solutions or not use.mention.in_solution:
                for value in use.operands:
                    self.pages_by_result[value.stem].add(use.page.name)
                for value in use.operands if has_solutions else _printed(use):
                    self.values[value.stem][value.key] = value
                    self.pages[value.key][use.page.name] = None

    def shows(self, value: Value) -> bool:
        return value.key in self.pages

    def is_whole(self, result: Result) -> bool:
        """Whether its raw file, its code and its uncited values are published."""
        return self.has_solutions and "script" in result.meta and self.tells_origin(result)

    def tells_origin(self, result: Result) -> bool:
        """Whether shelf wrote its `_meta`. In anyone else's file, that is data like the rest."""
        return "digest" in result.meta or not result.executed

    def lists(self, result: Result) -> bool:
        """Whether it has a page."""
        is_gap = self.has_solutions and not result.executed
        return is_gap or self.is_whole(result) or result.stem in self.pages_by_result

    def machine(self, result: Result) -> str:
        return result.machine if self.tells_origin(result) else "not recorded"

    def command(self, result: Result) -> str | None:
        return result.command if self.tells_origin(result) else None


def _printed(use: Use) -> tuple[Value, ...]:
    if use.mention.kind is Kind.WIDGET:
        return use.operands
    return (use.citation.direct,) if use.citation and use.citation.direct else ()
