"""Decides which pages must be read or written again.

It goes by content, since Sphinx goes by modification time and misses an older file put back.
"""

import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment

from shelf.checking.report import Report, Use
from shelf.notebooks.bundle import Bundle
from shelf.pages.model import Kind, Page
from shelf.render.gate import report_of, signatures_of
from shelf.store.digests import digest_file, digest_values
from shelf.store.outputs import outputs_path

_MICROSECONDS = 1e6


def find_outdated(app: Sphinx, env: BuildEnvironment, *_: Any) -> list[str]:
    report, before = report_of(env), signatures_of(env)
    ingredients = _Ingredients(report)
    now = {
        name: digest_values([app.builder.name, ingredients.of(page)])
        for name, page in report.pages.items()
    }
    vars(env)["shelf_signatures"] = now
    return [name for name in now if now[name] != before.get(name) and name in env.found_docs]


class _Ingredients:
    def __init__(self, report: Report) -> None:
        self.report, self.project = report, report.results.project
        self.digest = cache(digest_file)
        self.uses: dict[str, list[Use]] = defaultdict(list)
        for use in report.uses:
            self.uses[use.page.name].append(use)

    def of(self, page: Page) -> list[Any]:
        report = self.report
        values = {value.key: value for use in self.uses[page.name] for value in use.operands}
        stems = {value.stem for value in values.values()} | page.conditions.keys()
        files = [outputs_path(page.path), *(report.results.paths[stem] for stem in sorted(stems))]
        files += [
            (self.project.book if each.text.startswith("/") else page.path.parent)
            / each.text.lstrip("/")
            for each in page.mentions
            if each.kind is Kind.FIGURE
        ]
        if report.offers_notebooks and page.cells:
            # A notebook carries code and results that its page does not show.
            files += Bundle(self.project, [cell.source for cell in page.cells]).files.values()
        return [
            page.sources,
            [self.digest(path) for path in files if path.is_file()],
            [str(report.inferred[key]) for key in values if key in report.inferred],
            [str(problem) for problem in report.problems_on(page)],
            self._gathered() if page.gathers else None,
        ]

    def _gathered(self) -> list[Any]:
        """What the formula sheet and the Shelf take from the rest of the project."""
        report, lab = self.report, self.project.lab
        files = [*report.results.paths.values(), *sorted(lab.glob("*.py")), *lab.glob("*.toml")]
        return [
            {path.name: self.digest(path) for path in files},
            {key: str(tolerance) for key, tolerance in report.inferred.items()},
            [
                [
                    name,
                    page.formulas,
                    page.names.definitions if page.formulas else None,
                    [(m.text, m.in_solution) for m in page.mentions if m.kind is Kind.GIVEN],
                    sorted({value.stem for use in self.uses[name] for value in use.operands}),
                ]
                for name, page in report.pages.items()
            ],
        ]


def note_numbers_in_titles(env: BuildEnvironment, numbers: list[str]) -> None:
    vars(env).setdefault("shelf_title_numbers", {})[env.docname] = numbers


def find_pages_to_rewrite(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Those last written before they were read, as in a stopped build, or before a title moved.

    A title, or a number in a heading or a caption, also stands in other pages' menus and links.
    """
    titles = {name: title.astext() for name, title in env.titles.items()}
    now, state = digest_values([titles, vars(env).get("shelf_title_numbers")]), vars(env)
    if state.get("shelf_titles") != now:
        state.update(shelf_titles=now, shelf_titles_moved=time.time())
    if not isinstance(builder := app.builder, StandaloneHTMLBuilder):
        return []

    def is_behind(name: str) -> bool:
        page = Path(builder.get_outfilename(name))
        changed = max(env.all_docs[name] / _MICROSECONDS, state["shelf_titles_moved"])
        return not page.exists() or page.stat().st_mtime < changed

    return sorted(filter(is_behind, env.all_docs))
