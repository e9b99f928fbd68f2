"""What can be wrong, and where."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    MISSING = "missing"
    DRIFTED = "drifted"
    NOT_ACCEPTED = "not accepted"
    TOO_MANY_DIGITS = "too many digits"
    STALE = "stale"
    FALSE_CLAIM = "false claim"
    TYPED_NUMBER = "typed number"
    BAD_ARITHMETIC = "bad arithmetic"
    BAD_INPUT = "bad input"


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    verdict: Verdict
    message: str
    sentences: tuple[str, ...] = ()
    """The sentences to reread, each with its file and line."""

    def __str__(self) -> str:
        headline = f"{self.file}:{self.line}: {self.verdict}: {self.message}"
        return "\n    ".join([headline, *self.sentences])


class ShelfError(Exception):
    """A file that cannot be used. Commands print it as one line, with no traceback."""

    def __init__(self, file: object, line: int, message: str) -> None:
        super().__init__(file, line, message)
        self.problem = Problem(str(file), line, Verdict.BAD_INPUT, message)

    def __str__(self) -> str:
        return str(self.problem)


class CitationError(Exception):
    """A citation that cannot be honoured. Whoever knows the page and line reports it."""

    def __init__(self, message: str, verdict: Verdict = Verdict.MISSING) -> None:
        super().__init__(message)
        self.verdict = verdict


class Unavailable(Exception):
    """This machine lacks a model, a data set or hardware. The lab is recorded as unexecuted."""


class DownloadFailed(Unavailable):
    """A model or a data set did not arrive. `shelf verify` counts that as a failure."""
