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

from shelf.checking.report import Use
from shelf.notebooks.bundle import Bundle
from shelf.pages.model import Kind, Page
from shelf.render.edition import Edition
from shelf.render.gate import edition_of, report_of, signatures_of
from shelf.render.staging import last_published
from shelf.store.digests import digest_file, digest_values
from shelf.store.outputs import outputs_path

_MICROSECONDS = 1e6


def find_outdated(app: Sphinx, env: BuildEnvironment, *_: Any) -> list[str]:
    report, before = report_of(env), signatures_of(env)
    ingredients = _Ingredients(edition_of(env))
    now = {
        name: digest_values([app.builder.name, ingredients.of(page)])
        for name, page in report.pages.items()
    }
    vars(env)["shelf_signatures"] = now
    # Sphinx warns of some faults only as it reads, so what a failed build read is read again.
    published = last_published(app) * _MICROSECONDS
    return [
        name
        for name in now.keys() & env.all_docs.keys()
        if now[name] != before.get(name) or env.all_docs[name] > published
    ]


class _Ingredients:
    def __init__(self, edition: Edition) -> None:
        self.edition, self.report = edition, edition.report
        self.project = self.report.results.project
        self.digest = cache(digest_file)
        self.uses: dict[str, list[Use]] = defaultdict(list)
        for use in self.report.uses:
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
        # Whether a value may be shown can depend on what other pages cite.
        keys = [key for key, value in values.items() if self.edition.shows(value)]
        if report.offers_notebooks and page.cells:
            # A notebook carries code and results that its page does not show.
            carried = Bundle(report.results, page).files.values()
            files += carried
            keys += [key for path in carried for key in self.edition.values.get(path.stem, [])]
        return [
            page.sources,
            keys,
            [self.digest(path) for path in files if path.is_file()],
            [str(report.inferred[key]) for key in values if key in report.inferred],
            [str(problem) for problem in report.problems_on(page)],
            self._gathered() if page.gathers else None,
        ]

    def _gathered(self) -> list[Any]:
        """What the formula sheet and the Shelf take from the rest of the project."""
        report, lab, citing = self.report, self.project.lab, self.edition.pages_by_result
        files = [*report.results.paths.values(), *sorted(lab.rglob("*.py")), *lab.glob("*.toml")]
        return [
            {self.project.label(path): self.digest(path) for path in files},
            {key: str(tolerance) for key, tolerance in report.inferred.items()},
            [
                [
                    name,
                    page.formulas,
                    page.names.definitions if page.formulas else None,
                    [(m.text, m.in_solution) for m in page.mentions if m.kind is Kind.GIVEN],
                    sorted(stem for stem, pages in citing.items() if name in pages),
                ]
                for name, page in report.pages.items()
            ],
        ]


def note_numbers_in_titles(env: BuildEnvironment, numbers: list[str]) -> None:
    vars(env).setdefault("shelf_title_numbers", {})[env.docname] = numbers


def find_pages_to_rewrite(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Those written by a failed build, before they were read, or before a link's target changed."""
    now, state = digest_values([_targets(env), _static_files(app)]), vars(env)
    if state.get("shelf_titles") != now:
        state.update(shelf_titles=now, shelf_titles_moved=time.time())
    if not isinstance(builder := app.builder, StandaloneHTMLBuilder):
        return []

    def is_behind(name: str) -> bool:
        page = Path(builder.get_outfilename(name))
        changed = max(env.all_docs[name] / _MICROSECONDS, state["shelf_titles_moved"])
        return not page.exists() or not changed <= page.stat().st_mtime <= published

    published = last_published(app)
    return sorted(filter(is_behind, env.all_docs))


def _static_files(app: Sphinx) -> list[str]:
    """Sphinx copies these only when it writes a page, and each page names their checksums."""
    folders = (Path(app.srcdir, folder) for folder in app.config.html_static_path)
    return [digest_file(x) for folder in folders for x in sorted(folder.rglob("*")) if x.is_file()]


def _targets(env: BuildEnvironment) -> list[list[str]]:
    """All that one page's menus and links take from the others."""
    standard, citations = env.domaindata["std"], env.domaindata.get("cite", {}).get("citations", [])
    tables = [
        {name: title.astext() for name, title in env.titles.items()},
        vars(env).get("shelf_title_numbers", {}),
        *(standard[kind] for kind in ("labels", "anonlabels", "objects")),
        env.domaindata["math"]["objects"],
        {name: data.get("myst_slugs") for name, data in env.metadata.items()},
        env.toc_secnumbers,
        env.toc_fignumbers,
        {each.key: (each.citation_id, each.entry) for each in citations},
    ]
    return [sorted(map(repr, table.items())) for table in tables]
