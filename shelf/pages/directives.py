"""A fenced directive, with its options read by myst-parser.

Its `parse_directive_text` would also find the option block, but it needs the directive's class,
and importing docutils for that would slow every check.
"""

import re
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

from myst_parser.parsers.options import TokenizeError, options_to_items

from shelf.errors import CitationError, Verdict
from shelf.pages.book import parse_yaml

_OPENING = re.compile(r"\s*\{([^\s{}]+)\}\s*(.*?)\s*")
_OPTION_BLOCK = re.compile(
    r"---.*\n(?P<yaml>(?s:.*?))(?:^---.*\n?|\Z)|(?:[ \t]*:(?!::).*\n?)*", re.M
)


@dataclass
class Directive:
    name: str
    argument: str
    options: dict[str, Any]
    option_block: str
    body: list[str]
    body_line: int
    """Counted down from the opening fence, as `line_of` is."""

    def line_of(self, option: str) -> int:
        found = re.search(rf"\b{option}:( *[|>].*\n)?", self.option_block)
        return 1 + self.option_block.count("\n", 0, found.end() if found else 0)


def read_directive(info: str, content: str, file: str, line: int) -> Directive | None:
    opening, block = _OPENING.fullmatch(info), _OPTION_BLOCK.match(content)
    if not opening or not block:
        return None
    name, is_yaml = opening[1].lower(), block["yaml"] is not None
    text = dedent(block["yaml"]) if is_yaml else re.sub(r"(?m)^[ \t]*:", "", block[0])
    if name == "code-cell":
        options = parse_yaml(text, file, line + 1 + is_yaml)
    else:
        try:
            options = dict(options_to_items(text)[0]) if text else {}
        except TokenizeError as error:
            cause = f"MyST cannot read the options of {{{name}}}: {error.problem}"
            raise CitationError(cause, Verdict.BAD_INPUT) from None
    body = re.sub(r"\A[ \t]*\n", "", content[block.end() :])
    body_line = 1 + content.count("\n", 0, len(content) - len(body))
    lines = body.removesuffix("\n").split("\n") if body else []
    return Directive(name, opening[2], options, block[0], lines, body_line)
