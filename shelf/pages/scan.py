"""Walks a page's blocks and directives, and what it includes."""

import csv
import posixpath
import re
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from shelf.citing.tables import split_column, template_pieces
from shelf.citing.worked import remark_of
from shelf.errors import CitationError, Problem, ShelfError, Verdict
from shelf.pages import formulas
from shelf.pages.book import Book, declared_constants, parse_yaml, setting
from shelf.pages.directives import Directive, read_directive
from shelf.pages.front_names import give_names
from shelf.pages.inline import InlineScanner, Place
from shelf.pages.model import ROLE_PATTERN, Cell, Formula, Kind, Mention, Page
from shelf.pages.numerals import TypedNumbers
from shelf.store.keys import leaves
from shelf.store.project import line_at, parse_json
from shelf.store.results import Results

MAX_NESTING = 24
MAX_INCLUDES = 1000
_FRONT_MATTER = re.compile(r"---+\n(.*?\n)---", re.DOTALL)
_UNDERLINE = re.compile(r"\n[> \t]*(?:=+|-+)[ \t]*(?:\n|$)")
_CELL_SOURCE = re.compile(r'(?<!\\)"source":\s*\[?\s*')
_HEADING_NUMBER = re.compile(r"\d+(\.\d+)*[.:)]\s|\d+(\.\d+)+\s+(?=[A-Z])|")
_BLOCK_SYNTAX = {"dollarmath", "colon_fence", "amsmath", "deflist", "fieldlist", "attrs_block"}
_PICTURE_OPTIONS = ("img-top", "img-bottom", "img-background")
_PROSE_OPTIONS = ("alt", "caption", "title", "subtitle")
_NO_PROSE_INSIDE = re.compile(
    r"code(-block|-cell)?|sourcecode|raw-cell|literalinclude|highlight|toctree|tableofcontents"
    r"|(foot)?bibliography|mermaid|graphviz|tikz|index|meta|youtube|video|auto\w+|doctest|test\w+"
)
_NO_PROSE_ARGUMENT = re.compile(
    r"figure(-md)?|image|glue.*|solution.*|grid(-item)?|card-carousel|only|div|container"
    r"|version\w+|deprecated|button-\w+|widget|result-table|if-\w+|py:.*"
)


@cache
def _block_parser(syntax: frozenset[str], *, underlines: bool) -> MarkdownIt:
    """MyST's own. Its inline tokens have no positions, so `InlineScanner` reads within blocks."""
    config = MdParserConfig(enable_extensions=set(syntax & _BLOCK_SYNTAX))
    # Looking for an underlined heading reads each paragraph twice, and few texts have one.
    unneeded = ["inline", "wordcount", *["lheading"] * (not underlines)]
    return create_md_parser(config, RendererHTML).disable(unneeded)


def scan_page(book: Book, results: Results, name: str, path: Path) -> Page:
    page = Page(name, path, book.project.label(path))
    try:
        _Scanner(book, results, page).scan()
        give_names(page, results)
    except ShelfError as error:
        page.problems.append(error.problem)
    return page


class _Scanner:
    def __init__(self, book: Book, results: Results, page: Page) -> None:
        self.project, self.results, self.page = book.project, results, page
        self.text = self._read(page.path)
        if page.path.suffix == ".ipynb":
            self.notebook = parse_json(self.text, page.label)
            page.front_matter = setting(self.notebook, "metadata", default={})
        elif found := _FRONT_MATTER.match(self.text):
            page.front_matter = parse_yaml(found[1], page.label, first_line=2)
        own = page.front_matter
        syntax = frozenset(setting(own, "myst", "enable_extensions", default=book.syntax))
        self.syntax = syntax
        self.substitutions = book.substitutions | setting(own, "myst", "substitutions", default={})
        checks = setting(own, "shelf", "typed_numbers", default=book.checks_typed_numbers)
        typed = TypedNumbers(book.constants + declared_constants(own)) if checks else None
        self.inline = InlineScanner(
            page, typed, self._substitute, dollar_maths="dollarmath" in syntax
        )

    def scan(self) -> None:
        top = Place(self.page.label, 1)
        if self.page.path.suffix == ".md":
            self.blocks(self.text, top)
        elif self.page.path.suffix == ".rst":
            self._restructured(self.text, top)
        else:
            # Jupyter saves each line of a cell on a line of the file, below the key.
            starts = (line_at(self.text, key.end()) for key in _CELL_SOURCE.finditer(self.text))
            for cell in setting(self.notebook, "cells", default=[]):
                place = Place(self.page.label, next(starts, 1), depth=1)
                if setting(cell, "cell_type") == "markdown":
                    self.blocks("".join(setting(cell, "source", default=[])), place)
                elif setting(cell, "cell_type") == "code":
                    self.page.notebook_code += ["".join(setting(cell, "source", default=[]))]
                    self._cell_figure(setting(cell, "metadata"), place, place)

    def _read(self, path: Path) -> str:
        text = self.project.read_text(path)
        self.page.sources.append(text)
        return text

    def blocks(self, text: str, place: Place) -> None:
        if place.depth > MAX_NESTING or len(self.page.sources) > MAX_INCLUDES:
            cause = (
                f"past the limit of {MAX_NESTING} nested directives or {MAX_INCLUDES:,} includes; "
                "does a file include itself?"
            )
            raise ShelfError(place.file, place.line, cause)
        here, in_heading = place, False
        start = front.end() if (front := _FRONT_MATTER.match(text)) else 0
        parser = _block_parser(self.syntax, underlines=bool(_UNDERLINE.search(text, start)))
        tokens, row = parser.parse(text, {"references": self.inline.links}), ""
        for position, token in enumerate(tokens):
            here = place.down(token.map[0]) if token.map else here
            if token.type in ("tr_open", "tr_close"):
                row = _row_from(tokens, position)
            elif token.type == "inline":
                here = replace(here, row=row) if row else here
                number = _HEADING_NUMBER.match(token.content) if in_heading else None
                self.inline.prose(token.content, here, number.end() if number else 0)
            elif token.type.startswith("math_block") or token.type == "amsmath":
                self.inline.maths(token.content, here)
            elif token.type == "html_block":
                self.inline.raw_html(token.content, here)
            elif token.type in ("fence", "colon_fence"):
                self._fence(token, here)
            in_heading = token.type == "heading_open"

    def _fence(self, token: Token, place: Place) -> None:
        try:
            if directive := read_directive(token.info, token.content, place.file, place.line):
                self._directive(directive, place, top_level=not place.depth and not token.level)
            elif token.type == "colon_fence":
                self.blocks(token.content, place.down(1).inside())
        except CitationError as error:
            self.page.problems.append(Problem(place.file, place.line, error.verdict, str(error)))

    def _directive(self, directive: Directive, place: Place, *, top_level: bool) -> None:
        name, body = directive.name, "\n".join(directive.body)
        if name.startswith("solution"):
            place = replace(place, in_solution=True)
        if name == "solution-start":
            self.page.gated_solution = (place.file, place.line)
        inner = place.down(directive.body_line).inside()
        for option in directive.options.keys() & _PROSE_OPTIONS:
            self.inline.prose(str(directive.options[option]), place.down(directive.line_of(option)))
        for option in directive.options.keys() & _PICTURE_OPTIONS:
            self._picture(directive.options[option], place.down(directive.line_of(option)))
        match name:
            case "code-cell":
                self._cell(directive, place, top_level=top_level)
            case "math":
                self.inline.maths(directive.argument, place)
                self.inline.maths(body, inner)
            case "raw":
                self.inline.raw_html(body, inner)
            case "csv-table":
                self._csv_table(directive, place, inner)
            case "eval-rst":
                self._restructured(body, inner)
            case "include":
                self._include(directive, place)
            case "worked":
                self._mention(Kind.WORKED, directive, place)
                for number, line in enumerate(directive.body):
                    self.inline.prose(remark_of(line), inner.down(number))
            case "result-table":
                self._mention(Kind.TABLE, directive, place, option="rows")
                self._columns(directive.body, inner)
            case "if-executed" | "if-unexecuted":
                executed = self.results[directive.argument].executed
                self.page.conditions[directive.argument] = executed
                if executed == (name == "if-executed"):
                    self.blocks(body, inner)
            case "formula-sheet" | "shelf":
                self.page.gathers = True
            case _ if not _NO_PROSE_INSIDE.fullmatch(name):
                self._container(directive, place)
                self.blocks(body, inner)

    def _container(self, directive: Directive, place: Place) -> None:
        if not _NO_PROSE_ARGUMENT.fullmatch(directive.name):
            self.inline.prose(directive.argument, place)
        if directive.name in ("figure", "image"):
            self._mention(Kind.FIGURE, directive, place)
        elif directive.name.partition(":")[0] == "glue":
            self._mention(Kind.GLUED, directive, place, option="doc")
        elif directive.name == "widget":
            self._mention(Kind.WIDGET, directive, place, option="data")
        elif directive.name == "formula":
            label, summary = directive.options.get("label", ""), formulas.summary(directive.body)
            self.page.formulas.append(
                Formula(directive.argument, label, summary, place.in_solution)
            )

    def _mention(self, kind: Kind, directive: Directive, place: Place, option: str = "") -> None:
        self.page.mentions.append(
            Mention(
                kind,
                directive.argument,
                place.file,
                place.line,
                passage=directive.options.get("caption", ""),
                in_solution=place.in_solution,
                body=tuple(directive.body),
                body_line=place.line + directive.body_line,
                option=directive.options.get(option, ""),
            )
        )

    def _picture(self, name: str, place: Place) -> None:
        self.page.mentions.append(
            Mention(Kind.FIGURE, name, place.file, place.line, in_solution=place.in_solution)
        )

    def _columns(self, lines: list[str], place: Place) -> None:
        if not "".join(lines).strip():
            raise CitationError("the table has no columns; add `Header | row.value`")
        for number, line in enumerate(lines):
            if "|" in line:
                header, template = split_column(line)
                for words in (header, *template_pieces(template)[::2]):
                    self.inline.prose(words, place.down(number))

    def _cell(self, directive: Directive, place: Place, *, top_level: bool) -> None:
        own = self.page.front_matter
        is_notebook = own.get("file_format") == "mystnb" or "jupytext" in own
        if not top_level or not is_notebook:
            cause = "a code cell stands at the top level of a page with `file_format: mystnb`"
            raise CitationError(f"{cause} in its front matter", Verdict.BAD_INPUT)
        source = "\n".join(directive.body)
        if "load" in directive.options:
            source = self._read(self.page.path.parent / str(directive.options["load"]))
        tags = tuple(re.findall(r"\w[\w-]*", str(directive.options.get("tags") or "")))
        places = (place.down(directive.line_of(option)) for option in ("caption", "alt"))
        self._cell_figure(directive.options, *places)
        self.page.cells.append(Cell(source.strip("\n"), place.line, tags))

    def _cell_figure(self, metadata: object, of_caption: Place, of_alt: Place) -> None:
        shown = setting(metadata, "mystnb") or setting(metadata, "render")
        self.blocks(str(setting(shown, "figure", "caption", default="")), of_caption.inside())
        self.inline.prose(str(setting(shown, "image", "alt", default="")), of_alt)

    def _locate(self, name: str) -> Path:
        """Sphinx looks beside the page, even for a name in a file that the page includes."""
        folder = self.project.book if name.startswith("/") else self.page.path.parent
        if not (folder / name.lstrip("/")).is_file():
            raise CitationError(f"there is no file {name} to include")
        return folder / name.lstrip("/")

    def _csv_table(self, directive: Directive, place: Place, inner: Place) -> None:
        self.inline.prose(directive.argument, place)
        lines = directive.body
        if "file" in directive.options:
            path = self._locate(directive.options["file"])
            lines, inner = (
                self._read(path).split("\n"),
                replace(inner, file=self.project.label(path), line=1),
            )
        delimiter = directive.options.get("delim", ",")
        delimiter = {"tab": "\t", "space": " "}.get(delimiter, delimiter[:1] or ",")
        header = directive.options.get("header", "").split("\n")
        self._csv_rows(header, delimiter, place.down(directive.line_of("header")))
        self._csv_rows(lines, delimiter, inner)

    def _csv_rows(self, lines: list[str], delimiter: str, first: Place) -> None:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row in rows:
            place = replace(first.down(rows.line_num - 1), row=" | ".join(row))
            roles = (role[0] for role in ROLE_PATTERN.finditer(delimiter.join(row)))
            if cut := next((role for role in roles if all(role not in cell for cell in row)), None):
                mark = "comma" if delimiter == "," else repr(delimiter)
                cause = f"the {mark} in {cut} ends the table's cell; put the cell in double quotes"
                self.page.problems.append(Problem(place.file, place.line, Verdict.BAD_INPUT, cause))
            for cell in () if cut else row:
                self.inline.prose(cell, place)

    def _include(self, directive: Directive, place: Place) -> None:
        options, path = directive.options, self._locate(directive.argument)
        lines = self._read(path).split("\n")
        if "literal" in options or "code" in options:
            return
        first, last = (_line_number(options.get(end)) for end in ("start-line", "end-line"))
        text = "\n".join(lines[first:last])
        skipped = len(lines[: first or 0])
        if start := options.get("start-after"):
            before, _, text = text.partition(start)
            skipped += before.count("\n")
        if end := options.get("end-before"):
            text = text.partition(end)[0]
        mentions, known = self.page.mentions, len(self.page.mentions)
        self.blocks(text, replace(place.inside(), file=self.project.label(path), line=1 + skipped))
        for number, each in enumerate(
            mentions[known:] if "relative-images" in options else (), known
        ):
            if each.kind is Kind.FIGURE and ":" not in each.text:
                folder = posixpath.dirname(directive.argument)
                mentions[number] = each._replace(text=posixpath.join(folder, each.text))

    def _substitute(self, expression: str, place: Place) -> None:
        for name in re.findall(r"[^\W\d][\w.]*", expression):
            for _, text in leaves(setting(self.substitutions, *name.split(".")) or []):
                self.page.sources.append(str(text))
                self.blocks(str(text), place.inside())

    def _restructured(self, text: str, place: Place) -> None:
        """In reStructuredText the roles are checked, and typed numbers are not looked for."""
        as_myst = re.sub(r":(glue(?::text)?|claim|given):`", r"{\1}`", text)
        self.inline.prose(as_myst.replace("$", " "), place, numerals=False)
        for found in re.finditer(r"(?m)^ *\.\. (?:\|.*\| )?(?:figure|image):: *(\S+)", text):
            self._picture(found[1], place.down(text.count("\n", 0, found.start())))


def _row_from(tokens: list[Token], start: int) -> str:
    rest = (tokens[position] for position in range(start, len(tokens)))
    row = takewhile(lambda token: token.type != "tr_close", rest)
    return " | ".join(token.content for token in row if token.type == "inline")


def _line_number(option: str | None) -> int | None:
    return int(option) if option and re.fullmatch(r"-?\d+", option) else None
