"""Finds the roles and numerals in one paragraph, cell or formula, each on its own line."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination

from shelf.citing.citations import split_at_divider
from shelf.errors import Problem, Verdict
from shelf.pages.model import CITING_ROLES, ROLE, ROLE_PATTERN, Kind, Mention, Page
from shelf.pages.numerals import TypedNumbers

_ROLE_KINDS = dict.fromkeys(CITING_ROLES, Kind.CITATION) | {
    "claim": Kind.CLAIM,
    "given": Kind.GIVEN,
}
_ROLES_OF_PROSE = ("emphasis", "strong", "abbr")
_ROLES_OF_CODE = ("code", "literal")
_ALT = re.compile(r"""\salt\s*=\s*(["'])(.*?)\1""", re.DOTALL)
_ROLES_OF_LINKS = ("ref", "doc", "numref", "term", "any", "download")
_SOURCE = re.compile(
    r"""(?is)<(?:img|embed|object)\b.*?\s(?:src|data)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"""
)
_TARGET = r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]"
_MARKUP = [
    r"\\[!-$&-/:-@\[-`{-~]",
    ROLE,
    r"(?<!`)(?P<code>`+)(?!`).+?(?<!`)(?P=code)(?!`)",
    r"(?P<image>!\[)(?=(?P<label>[^\[\]]+)\](?![(\[])|)",
    r"\[(?P<link>(?:[^\[\]]|\[[^\[\]]*\])*)\](?=\(|\[[^\[\]]*\])",
    rf"(?<=\])(?P<target>{_TARGET})|\[\^[^\]]*\]",
    rf"(?P<tag>{open_tag})|{close_tag}",
    r"<!--.*?-->|&#?\w+;|\b(?:https?://|www\.|doi:\s*)[^\s<>]+",
    r"\{\{\s*(?P<substitution>[^\n]*?)\s*\}\}|\{(?:[#.]|\w+=)[^{}]*\}",
]
_MATHS = r"(?P<dollars>\$\$?)(?P<maths>(?:\\.|[^$\\])+)(?P=dollars)"
# Looking at one character first spares most of the alternatives at most positions.
_MAY_START = r"(?=[\\{`!\[(<&$]|http|www\.|doi:)"
_BROKEN_FENCE = re.compile(r"^`{3,}\{[\w:-]+\}", re.MULTILINE)
_BROKEN_ROLE = re.compile(r"\{(glue(?::text)?|claim|given)\}")


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    in_solution: bool = False
    depth: int = 0
    row: str = ""

    def down(self, lines: int) -> Place:
        return Place(self.file, self.line + lines, self.in_solution, self.depth, self.row)

    def inside(self) -> Place:
        return replace(self, depth=self.depth + 1)


class InlineScanner:
    def __init__(
        self,
        page: Page,
        typed: TypedNumbers | None,
        substitute: Callable[[str, Place], None],
        *,
        dollar_maths: bool,
    ) -> None:
        self.page, self.typed, self.substitute = page, typed, substitute
        self.links: dict[str, Any] = {}
        """The page's link definitions, which the block parser fills in."""
        markup = "|".join([*_MARKUP, _MATHS] if dollar_maths else _MARKUP)
        self._markup = re.compile(f"{_MAY_START}(?:{markup})", re.DOTALL)

    def prose(
        self,
        passage: str,
        place: Place,
        start: int = 0,
        stop: int | None = None,
        *,
        numerals: bool = True,
        target: str = "",
        claimed: bool = False,
    ) -> None:
        """In the text of a link, a numeral passes if it is part of the address, `target`."""
        stop = len(passage) if stop is None else stop
        words, position, image, link_end = [], start, None, 0
        for found in self._markup.finditer(passage, start, stop):
            # A mark that is no letter and no space keeps the words on either side apart.
            words += [passage[position : found.start()], "·" * len(found[0])]
            position = found.end()
            if found["role"]:
                self._role(found, place, in_maths=False)
            elif found["link"]:
                link_end, after = found.end(), re.compile(_TARGET).match(passage, found.end())
                address, span = (
                    self._address(after[0], found["link"]) if after else "",
                    found.span("link"),
                )
                self.prose(
                    passage, place, *span, numerals=numerals, target=address, claimed=claimed
                )
            elif found["image"] and found["label"]:
                self._picture(self._address("[]", found["label"]), found, place)
            elif found["image"]:
                image = found
            elif found["target"] and image and found.start() != link_end:
                alt = passage[image.end() : found.start() - 1]
                self._picture(self._address(found["target"], alt), image, place)
                image = None
            elif found["tag"]:
                self._tag(found, place)
            elif found["substitution"]:
                self.substitute(found["substitution"], self._at(passage, found.start(), place))
            elif found.lastgroup == "maths":
                self.maths(passage, place, *found.span("maths"))
        plain = "".join([*words, passage[position:stop]]).replace("\\%", "% ")
        if fence := _BROKEN_FENCE.search(plain):
            cause = "a fence of backticks cannot hold backticks in its title; use ::: for it"
            self._refuse(passage, start + fence.start(), place, cause)
        for broken in _BROKEN_ROLE.finditer(plain):
            cause = f"{broken[0]} is not followed at once by its `content` in backticks"
            self._refuse(passage, start + broken.start(), place, cause)
        if self.typed and numerals:
            for numeral in self.typed.in_prose(plain):
                if numeral.text not in re.findall(r"\d+(?:\.\d+)*", target):
                    self._add(Kind.NUMERAL, numeral.text, passage, start + numeral.offset, place)
        if numerals and not claimed:
            origin = Mention(
                Kind.NUMERAL, "", place.file, place.line, passage, start, row=place.row
            )
            self.page.unclaimed.append((plain, origin))

    def maths(self, passage: str, place: Place, start: int = 0, stop: int | None = None) -> None:
        stop = len(passage) if stop is None else stop
        for found in ROLE_PATTERN.finditer(passage, start, stop):
            self._role(found, place, in_maths=True)
        if self.typed:
            tex = ROLE_PATTERN.sub(lambda role: "·" * len(role[0]), passage[start:stop])
            for numeral in self.typed.in_maths(tex):
                self._add(Kind.NUMERAL, numeral.text, passage, start + numeral.offset, place)

    def raw_html(self, passage: str, place: Place) -> None:
        visible = re.sub(
            r"(?si)<!--.*?-->|<(script|style|pre|code)\b.*?</\1>",
            lambda hidden: re.sub(r"[^\n]", " ", hidden[0]),
            passage,
        )
        if role := _BROKEN_ROLE.search(visible):
            cause = f"{role[0]} does not work in raw HTML; leave a blank line after the tag"
            self._refuse(passage, role.start(), place, cause)
        else:
            self.prose(visible, place)

    def _address(self, target: str, text: str) -> str:
        """Of `(address "title")`, `[label]` or `[]`."""
        if target.startswith("("):
            return parseLinkDestination(inside := target[1:-1].strip(), 0, len(inside)).str
        return self.links.get(normalizeReference(target[1:-1] or text), {}).get("href", "")

    def _picture(self, address: str, found: re.Match[str], place: Place) -> None:
        if name := unquote(re.split("[?#]", address)[0]):
            self._add(Kind.FIGURE, name, found.string, found.start(), place)

    def _tag(self, found: re.Match[str], place: Place) -> None:
        if source := _SOURCE.match(found[0]):
            self._picture(html.unescape(source[1].strip("\"'")), found, place)
        alt = _ALT.search(found.string, *found.span())
        if alt and (role := _BROKEN_ROLE.search(alt[2])):
            cause = f"{role[0]} does not work in raw HTML; write ![alt](picture)"
            self._refuse(found.string, alt.start(), place, cause)
        elif alt:
            self.prose(found.string, place, *alt.span(2))

    def _role(self, found: re.Match[str], place: Place, *, in_maths: bool) -> None:
        name, passage = found["role"], found.string
        start, stop = found.span("content")
        if kind := _ROLE_KINDS.get(name):
            self._add(kind, found["content"].replace("\n", " "), passage, found.start(), place)
        if kind is Kind.CLAIM:
            words, _ = split_at_divider(found["content"])
            stop = passage.index(words, start) + len(words)
            (self.maths if in_maths else partial(self.prose, claimed=True))(
                passage, place, start, stop
            )
        elif name == "math":
            self.maths(passage, place, start, stop)
        elif (
            not kind
            and name not in _ROLES_OF_CODE
            and (inner := _BROKEN_ROLE.search(found["content"]))
        ):
            self._refuse(passage, found.start(), place, f"{inner[0]} does not work in {{{name}}}")
        elif name in _ROLES_OF_PROSE:
            self.prose(passage, place, start, stop)
        elif name in _ROLES_OF_LINKS and (
            link := re.fullmatch(r"(?s)(.+)<(.*)>", found["content"])
        ):
            self.prose(passage, place, start, start + link.end(1), target=link[2])
        elif name == "glue:md":
            page, _, key = found["content"].rpartition("::")
            self._add(Kind.GLUED, key.partition(":")[0], passage, found.start(), place, option=page)
        elif not kind and name.lower().startswith(("glue", "claim", "given")):
            cause = f"there is no role {{{name}}}; use {{glue:text}}, {{claim}} or {{given}}"
            self._refuse(passage, found.start(), place, cause)

    @staticmethod
    def _at(passage: str, offset: int, place: Place) -> Place:
        return place.down(passage.count("\n", 0, offset))

    def _add(
        self, kind: Kind, text: str, passage: str, offset: int, place: Place, option: str = ""
    ) -> None:
        line = place.line + passage.count("\n", 0, offset)
        self.page.mentions.append(
            Mention(
                kind,
                text,
                place.file,
                line,
                passage,
                offset,
                place.in_solution,
                option=option,
                row=place.row,
            )
        )

    def _refuse(self, passage: str, offset: int, place: Place, cause: str) -> None:
        line = self._at(passage, offset, place).line
        self.page.problems.append(Problem(place.file, line, Verdict.BAD_INPUT, cause))
