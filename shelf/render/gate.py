"""Runs the checker before Sphinx reads a page, and holds Sphinx to what it checked."""

import sys
from collections.abc import Collection
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from shelf.checking.check import check, summary
from shelf.checking.report import Report
from shelf.citing.citations import Citation, cite
from shelf.citing.names import NO_NAMES, Names
from shelf.errors import CitationError, Problem, ShelfError, Verdict
from shelf.render.edition import Edition
from shelf.store.project import Project

QUOTED_PAGE = "shelf_quoted_page"
FAULTS = (CitationError, ShelfError)
logger = logging.getLogger("shelf")


def project_of(app: Sphinx) -> Project:
    source = Path(app.srcdir).resolve()
    return Project(source.parent, source.name)


def open_gate(app: Sphinx) -> None:
    report = check(project_of(app))
    has_solutions = not getattr(app.config, "hide_solutions", False)
    if not has_solutions:
        cause = "a solution in {solution-start} cannot be left out; use {solution}"
        for place in filter(None, (page.gated_solution for page in report.pages.values())):
            report.problems.append(Problem(*place, Verdict.BAD_INPUT, cause))
    if report.problems and not app.config.shelf_draft:
        print(*report.problems, f"shelf: {summary(report)}", sep="\n", file=sys.stderr)
        # Jupyter Book would bury an ordinary exception under two tracebacks.
        raise SystemExit(1)
    app.shelf_edition = Edition(report, has_solutions=has_solutions)  # type: ignore[attr-defined]


def edition_of(env: BuildEnvironment) -> Edition:
    return env.app.shelf_edition  # type: ignore[attr-defined]


def report_of(env: BuildEnvironment) -> Report:
    return edition_of(env).report


def read_as_checked(app: Sphinx, name: str, source: list[str]) -> None:
    """A page that was saved after the check waits for the next build."""
    if (page := report_of(app.env).pages.get(name)) and page.sources:
        source[0] = page.sources[0]


def require_checked(text: str, seen: Collection[str]) -> None:
    if text not in seen and " ".join(text.split()) not in {" ".join(each.split()) for each in seen}:
        raise CitationError(
            f"`{text}` stands where `shelf check` cannot see it; write it out in the page"
        )


def names_of(env: BuildEnvironment, node: nodes.Element | None = None) -> Names:
    """Those of the page being read or, in a formula on the sheet, of the page it comes from."""
    while node is not None and QUOTED_PAGE not in node:
        node = node.parent
    name = env.temp_data.get(QUOTED_PAGE, env.docname) if node is None else node[QUOTED_PAGE]
    page = report_of(env).pages.get(name)
    return page.names if page else NO_NAMES


def checked_citation(
    env: BuildEnvironment, text: str, node: nodes.Element | None = None
) -> Citation:
    report, text = report_of(env), names_of(env, node).expand(text)
    require_checked(text, report.citations)
    return report.citations.get(text) or cite(report.results, text)


def refuse(env: BuildEnvironment, error: Exception, line: int | None) -> None:
    """Fail the build for something that only Sphinx met, on this run and on the next."""
    if not env.config.shelf_draft:
        logger.error(str(error), location=(env.docname, line))
        env.app.statuscode = 1
        signatures_of(env).pop(env.docname, None)


def signatures_of(env: BuildEnvironment) -> dict[str, str]:
    """What each page was made from when Sphinx last read it."""
    return vars(env).setdefault("shelf_signatures", {})
