"""`{worked}`: steps computed as a student would, each from the digits printed before it."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from shelf.citing.citations import Citation, citation_of, show
from shelf.citing.evaluation import Applied, Binder, Term, as_recorded, evaluate, leaves_of
from shelf.citing.formats import Printed, print_value
from shelf.citing.names import NO_NAMES, Names
from shelf.citing.quantities import COMPARISONS, LOGIC, settle, settle_share
from shelf.citing.syntax import Literal, Node, parse, parse_start
from shelf.errors import CitationError, Verdict
from shelf.store.precision import is_number
from shelf.store.results import Results, Value

MAX_TERMS = 32
_NAMED = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)(.*)")
_TAIL = re.compile(
    r"(?::\s*(?P<spec>\S*?))?\s*(?:->\s*(?P<target>.*?))?\s*(?:(?<!\S)#\s(?P<remark>.*))?"
)


@dataclass(frozen=True)
class Earlier(Literal):
    """A step's result, as printed, standing in a later step. Its `text` is the step's name."""

    tex: str
    citation: Citation | None = None
    """The recorded value, if later steps show more of its digits than its own step did."""


@dataclass(frozen=True)
class Quoted(Literal):
    """A recorded value, as printed, standing in a step."""

    citation: Citation


@dataclass(frozen=True)
class Step:
    name: str
    term: Term
    printed: Printed
    rounded: bool
    remark: str
    citations: tuple[Citation, ...]
    operands: tuple[Value, ...]
    target: Citation | None

    def miss(self) -> str | None:
        """Why the step fails to arrive at the recorded value that it names, if it does."""
        if self.target is None or self.printed.number is None:
            return None
        distance = abs(self.printed.number - Decimal(repr(self.target.value)))
        if settle(distance) <= self.printed.last_digit / 2 + self.target.spread:
            return None
        return (
            f"from the printed operands {self.name} comes to {self.printed.text}, but "
            f"{self.target.expression} is {show(self.target.value)}; correct the step, or print "
            "more digits in the steps that it uses"
        )


def remark_of(line: str) -> str:
    return (
        found[1]
        if (found := re.search(r"\s#\s(.*)", re.sub(r'\["(?:[^"\\]|\\.)*"\]', "", line)))
        else ""
    )


class WorkedExample:
    """Takes the lines one at a time, so that a fault is reported on its own line."""

    def __init__(self, results: Results, names: Names = NO_NAMES) -> None:
        self.results, self.names = results, names
        self._earlier: dict[str, Node] = {}

    def step(self, line: str) -> Step:
        named = _NAMED.fullmatch(line)
        text = self.names.expand(named[2], self._earlier) if named else ""
        node, rest = parse_start(text, self._earlier) if named else (None, "")
        tail = _TAIL.fullmatch(rest.strip())
        if not named or node is None or not tail:
            cause = "a step is `name = expression :format -> recorded.value  # remark`"
            raise CitationError(f"{cause}, not `{line.strip()[:70]}`", Verdict.BAD_INPUT)
        name, spec = named[1], tail["spec"] or ""
        binder, citations = Binder(self.results), list[Citation]()
        bound = binder.bind(node)
        term = _as_printed(bound, spec if isinstance(bound, Value) else "", citations)
        exact = evaluate(term).value
        if not isinstance(exact, Decimal):
            raise CitationError(f"the step {name} does not come to a number")
        exact = settle_share(exact) if spec.endswith("%") else settle(exact)
        if isinstance(term, Quoted):
            printed = term.citation.printed
        else:
            printed = print_value(exact, spec or _natural_format(exact))
        target = self._target(binder, tail["target"]) if tail["target"] else None
        self._earlier[name] = _for_later_steps(name, term, exact, printed)
        citations += [x.citation for x in leaves_of(term) if isinstance(x, Earlier) and x.citation]
        return Step(
            name=name,
            term=term,
            printed=printed,
            rounded=printed.number != exact,
            remark=(tail["remark"] or "").strip(),
            citations=tuple(citations),
            operands=tuple(binder.operands.values()),
            target=target,
        )

    def _target(self, binder: Binder, text: str) -> Citation:
        own, text = Binder(self.results), self.names.expand(text)
        target = citation_of(own.bind(parse(text)), text, "", tuple(own.operands.values()))
        if not target.operands or not is_number(target.value):
            raise CitationError(f"after -> comes a recorded number, not `{text}`")
        binder.operands |= own.operands
        return target


def _for_later_steps(name: str, term: Term, exact: Decimal, printed: Printed) -> Earlier:
    """No calculator takes a bound, so later steps show the digits that set it apart from 0 or 1."""
    citation = None
    if printed.is_bound:
        exact = as_recorded(term.citation.operands[0]).value if isinstance(term, Quoted) else exact
        spec = f".{-(1 - abs(exact)).adjusted() - 2}%" if printed.number else ".2g"
        printed = print_value(exact, spec)
        citation = replace(term.citation, printed=printed) if isinstance(term, Quoted) else None
    assert printed.number is not None
    return Earlier(printed.number, name, printed.tex, citation)


def _as_printed(term: Term, spec: str, citations: list[Citation]) -> Term:
    """The tree with each recorded value replaced by the digits that the page shows of it."""
    if isinstance(term, Value):
        if not is_number(term.value):
            raise CitationError(f"{term.key} is not a number")
        citation = citation_of(term, term.key, spec or _operand_format(term), (term,))
        citations.append(citation)
        return Quoted(citation.printed.number or Decimal(0), term.key, citation)
    if isinstance(term, Applied):
        if term.name in COMPARISONS + LOGIC:
            raise CitationError(
                "a step is arithmetic; put a comparison in a {claim}", Verdict.BAD_INPUT
            )
        if len(term.arguments) > MAX_TERMS:
            raise CitationError(
                f"more than the limit of {MAX_TERMS} terms in a step", Verdict.BAD_INPUT
            )
        return Applied(
            term.name, tuple(_as_printed(each, "", citations) for each in term.arguments)
        )
    return term


def _operand_format(value: Value) -> str:
    number = as_recorded(value)
    if isinstance(value.value, int) and number.spread <= 10:
        return ",d"
    digits = number.value.adjusted() - number.spread.adjusted() + 1 if number.spread else 4
    return f",.{min(max(digits, 2), 4)}g"


def _natural_format(number: Decimal) -> str:
    if number == number.to_integral_value() and number.adjusted() < 15:
        return ",d"
    return ",.6g" if len(number.normalize().as_tuple().digits) <= 6 else "#,.4g"
