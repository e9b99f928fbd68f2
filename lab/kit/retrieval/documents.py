"""A Markdown or text file as the words that a reader sees, and the sections that they fall in."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

MARKDOWN_SUFFIXES = (".md", ".markdown")
_PARSER = MarkdownIt("commonmark").enable("table").use(front_matter_plugin)
_TITLE = re.compile(r"^title:[ \t]*(.+)$", re.MULTILINE)
_HTML_MARKUP = re.compile(r"<!--.*?-->|<[^>]*>", re.DOTALL)


@dataclass
class Section:
    """The words `start:end`, which lie under `headings` (outermost first)."""

    headings: tuple[str, ...]
    start: int
    end: int


@dataclass
class Document:
    """`lines[i]` is the line of the file on which `words[i]` stands."""

    name: str
    words: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)

    def add(self, text: str, first_line: int) -> None:
        for line, content in enumerate(text.split("\n"), start=first_line):
            words = content.split()
            self.words += words
            self.lines += [line] * len(words)


def parse(name: str, source: str) -> Document:
    """Only a Markdown file has headings. Its front matter's `title` is the outermost one."""
    is_markdown = PurePath(name).suffix.lower() in MARKDOWN_SUFFIXES
    blocks = list(_blocks(source)) if is_markdown else [(None, source, 1)]
    document = Document(name, sections=[Section((), 0, 0)])
    open_headings: dict[int, str] = {}
    for index, (level, text, line) in enumerate(blocks):
        heading_start = len(document.words)
        document.add(text, line)
        end = len(document.words)
        if level is None:
            document.sections[-1].end = end
            continue
        open_headings = {outer: name for outer, name in open_headings.items() if outer < level}
        open_headings[level] = " ".join(text.split())
        # A heading with nothing under it is its own text, or no search could ever find it.
        following = blocks[index + 1][0] if index + 1 < len(blocks) else 0
        alone = following is not None and following <= level
        start = heading_start if alone else end
        document.sections.append(Section(tuple(open_headings.values()), start, end))
    document.sections = [section for section in document.sections if section.start < section.end]
    return document


def _blocks(source: str) -> Iterator[tuple[int | None, str, int]]:
    """Each block's heading level (None if it is no heading), visible text and first line."""
    level = None
    line = 1
    for token in _PARSER.parse(source):
        line = token.map[0] + 1 if token.map else line
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.type == "heading_open" else None
        elif token.type == "front_matter" and (title := _TITLE.search(token.content)):
            yield 0, title[1].strip("\"' "), line
        elif (text := _visible(token)).strip():
            yield level, text, line + (token.type == "fence")


def _visible(token: Token) -> str:
    if token.children:
        return "".join(_visible(child) for child in token.children)
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type in ("html_block", "html_inline"):
        # Markup gives way to its own line breaks, so that later words keep their line numbers.
        bare = _HTML_MARKUP.sub(lambda markup: "\n" * markup[0].count("\n") or " ", token.content)
        return html.unescape(bare)
    return token.content if token.type in ("text", "code_inline", "fence", "code_block") else ""
