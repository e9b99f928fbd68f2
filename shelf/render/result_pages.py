"""A readable page for each result file, on which a cited value's link lands.

They stand outside the theme, which would spend longer on each than on a chapter.
"""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
from sphinx.application import Sphinx

from shelf.render.cards import SHELF_FOLDER, anchor, full_value
from shelf.render.gate import FAULTS, edition_of
from shelf.render.inventory import KEPT, UNEXECUTED, size_text, unexecuted
from shelf.render.lab_code import code_files, highlighted
from shelf.store.digests import digest_file, digest_values
from shelf.store.keys import key_text, leaves
from shelf.store.precision import EXACT
from shelf.store.project import Project
from shelf.store.results import Result, Results, Value

UNCITED_ROWS = 500
# A browser would run the scripts in a page or a drawing, as if they were the site's own.
_INERT_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".txt", ".csv", ".json", ".jsonl")
_TEMPLATES = Path(__file__).with_name("templates")


class Row(NamedTuple):
    key: str
    anchor: str
    value: str
    precision: str
    pages: list[str]


def write_result_pages(app: Sphinx, error: Exception | None) -> None:
    if error or app.statuscode or app.builder.format != "html":
        return
    writer, kept = _Writer(app), set()
    for stem in writer.report.results.paths:
        with suppress(*FAULTS):  # Only a draft gets this far with a broken file.
            if writer.edition.lists(result := writer.report.results[stem]):
                kept |= writer.write(result)
    for path in set(filter(Path.is_file, writer.folder.rglob("*"))) - kept:
        path.unlink()


class _Writer:
    def __init__(self, app: Sphinx) -> None:
        self.edition, self.folder = edition_of(app.env), Path(app.outdir) / SHELF_FOLDER
        self.report, self.digest = self.edition.report, cache(digest_file)
        self.project = self.report.results.project
        loader = jinja2.FileSystemLoader(_TEMPLATES)
        self.templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        self.version = list(map(digest_file, [Path(__file__), *sorted(_TEMPLATES.iterdir())]))
        address = app.builder.get_target_uri
        self.book = {"title": app.config.html_title, "home": address(app.config.root_doc)}
        self.links = {
            name: f'<a href="../{escape(address(name))}">{escape(title.astext())}</a>'
            for name, title in app.env.titles.items()
        }

    def write(self, result: Result) -> set[Path]:
        """The files of one result, written unless its page already shows just this."""
        is_whole = self.edition.is_whole(result)
        page = self.folder / f"{result.stem}.html"
        source = self.folder / "source" / page.name
        code = code_files(self.project, result) if is_whole else {}
        originals = [result.path, *_attachments(self.project, result)] if is_whole else []
        copies = {self.folder / path.relative_to(self.project.out): path for path in originals}
        files = {page, *copies, *[source] * bool(code)}
        cited = list(map(self._cited_row, self.edition.values[result.stem].values()))
        shown = [self.digest(path) for path in (result.path, *originals, *code.values())]
        seal = f"\n<!-- {digest_values([self.version, self.book, shown, cited])} -->\n"
        if all(map(Path.exists, files)) and page.read_bytes().endswith(seal.encode()):
            return files
        # The sealed page goes first and comes back last, in case the build is stopped between.
        page.unlink(missing_ok=True)
        for folder in {path.parent for path in files}:
            folder.mkdir(parents=True, exist_ok=True)
        for copy, original in copies.items():
            original.copy(copy)
        if code:
            listings = {name: highlighted(self.project.read_text(code[name])) for name in code}
            html = self._render("source.html", result, code=listings)
            source.write_bytes(html.encode(errors="replace"))
        uncited = _uncited_rows(result, self.edition.values[result.stem]) if is_whole else []
        rows = list(islice(uncited, UNCITED_ROWS + 1))
        machine = self.edition.machine(result)
        tells_all = self.edition.has_solutions and self.edition.tells_origin(result)
        html = self._render(
            "result.html",
            result,
            is_whole=is_whole,
            size=size_text(result.path.stat().st_size),
            question=result.meta.get("question") if tells_all else None,
            facts=list(_facts(self.report.results, result))
            if tells_all
            else [("Machine", machine)],
            command=self.edition.command(result),
            has_source=bool(code),
            attachments=[path.relative_to(self.project.out).as_posix() for path in originals[1:]],
            cited=cited,
            uncited=rows[:UNCITED_ROWS],
            is_cut=len(rows) > UNCITED_ROWS,
        )
        page.write_bytes((html + seal).encode(errors="replace"))
        return files

    def _cited_row(self, value: Value) -> Row:
        pages = [self.links[name] for name in self.edition.pages[value.key] if name in self.links]
        precision = str(self.report.tolerance(value))
        return Row(value.key, anchor(value.key), full_value(value.value), precision, pages)

    def _render(self, template: str, result: Result, **context: Any) -> str:
        return self.templates.get_template(template).render(
            book=self.book, result=result, address=quote(result.stem), **context
        )


def _uncited_rows(result: Result, cited: Container[str]) -> Iterator[Row]:
    for path, value in leaves(result.values):
        if (key := key_text((result.stem, *path))) not in cited:
            tolerance = result.precision.of(path, value)
            precision = "not recorded" if tolerance is None else str(tolerance or EXACT)
            yield Row(key, anchor(key), full_value(value), precision, [])


def _facts(results: Results, result: Result) -> Iterator[tuple[str, str]]:
    meta = result.meta
    if not result.executed:
        yield "Not measured", str(meta.get("cause"))
    if kept := meta.get("kept"):
        yield KEPT, f"{kept.get('reason')} (probe: {kept.get('probe')})"
    if definitions := unexecuted(result):
        yield UNEXECUTED, definitions
    if "date" in meta:
        yield "Measured", f"{meta['date']}, in {meta.get('seconds', 0):,.0f} seconds"
    yield "Machine", result.machine
    for role, model in meta.get("models", {}).items():
        yield f"Model ({role})", f"{model.get('id')} {model.get('revision', '')}"
    for name, data in meta.get("data", {}).items():
        yield "Data", f"{name}: {data.get('size')} records from {data.get('source')}"
    inputs = meta.get("inputs", {})
    python = {"Python": meta["machine"].get("python")} if "machine" in meta else {}
    lists = {
        "Inputs": [
            *inputs.get("files", {}),
            *map(results.label, inputs.get("results", {})),
        ],
        "Number format": meta.get("dtypes"),
        "Seeds": meta.get("seeds"),
        "Software": [f"{name} {v}" for name, v in (python | meta.get("packages", {})).items()],
        "Depends on the machine": meta.get("varies"),
    }
    yield from ((name, ", ".join(map(str, items))) for name, items in lists.items() if items)


def _attachments(project: Project, result: Result) -> list[Path]:
    """A result file must not be able to publish a file outside its own folder."""
    folder, names = project.out / result.stem, result.meta.get("attachments", {})
    paths = (project.root / name for name in names)
    return [
        path
        for path in paths
        if path.is_relative_to(folder)
        and path.resolve() == folder.resolve() / path.relative_to(folder)
        and path.suffix.lower() in _INERT_SUFFIXES
        and path.is_file()
    ]
