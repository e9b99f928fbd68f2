"""`shelf trace`: from a key, or a number as printed, to its run and its sentences."""

import re
import sys

from shelf.checking.check import check
from shelf.checking.report import Report
from shelf.citing.citations import Citation, cite, show
from shelf.errors import CitationError
from shelf.store.project import Project
from shelf.store.results import Value

_AS_TYPED = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ", \u00a0\u202f+")


def _as_typed(number: str) -> str:
    """A number as a keyboard gives it: 1.2 × 10⁻⁵ is 1.2e-5."""
    return re.sub(r"(?:[×x]10\^?|e)(-?)0*(?=\d)", r"e\1", number.translate(_AS_TYPED))


def trace(project: Project, query: str) -> int:
    report, wanted = check(project), _as_typed(query)
    printed = {
        use.citation.expression: use.citation
        for use in report.uses
        if use.citation
        and wanted in (text := _as_typed(use.citation.printed.text), text.rstrip("%"))
    }
    if re.fullmatch(r"-?[\d.]+(e-?\d+)?%?", wanted):
        found = list(printed.values())
        if not found:
            print(f"No page prints a cited value as {query}", file=sys.stderr)
    elif query in report.cited:
        print(_describe_value(report, report.cited[query][0]))
        return 0
    else:
        try:
            found = _meanings(report, query)
        except CitationError as error:
            found = list(printed.values())
            if not found:
                print(error, file=sys.stderr)
    print(*(_describe(report, citation) for citation in found), sep="\n\n", end="\n" * bool(found))
    return int(not found)


def _meanings(report: Report, query: str) -> list[Citation]:
    """A name may mean something else on each page that has it."""
    texts, faults = dict[str, None](), []
    for page in report.pages.values():
        try:
            texts[page.names.expand(query)] = None
        except CitationError as error:
            faults.append(error)
    found = []
    for text in [each for each in texts if each != query] + [query]:
        try:
            found.append(cite(report.results, text))
        except CitationError as error:
            faults.append(error)
    if not found:
        raise faults[0]
    return found


def _describe(report: Report, citation: Citation) -> str:
    if citation.direct:
        return _describe_value(report, citation.direct)
    heading = f"{citation.expression} = {show(citation.value)}, worked out from:"
    return "\n".join([heading, *(_describe_value(report, value) for value in citation.operands)])


def _describe_value(report: Report, value: Value) -> str:
    result = report.results[value.stem]
    uses = report.cited.get(value.key, (value, []))[1]
    facts = {
        "value": show(value.value, 2000),
        "precision": report.tolerance(value) if uses else value.tolerance or "not recorded",
        "file": result.label,
        "script": result.meta.get("script", "not recorded"),
        "machine": result.machine,
        "run again": result.command or "no lab is recorded",
        "cited at": "\n    ".join(["", *report.sentences([use.mention for use in uses])])
        or "nowhere",
    }
    return "\n".join([value.key, *(f"  {name + ':':<11}{fact}" for name, fact in facts.items())])
