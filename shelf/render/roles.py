"""`{glue:text}`, `{claim}` and `{given}`: in prose, and in maths and alt text, which MyST skips."""

import re
from typing import Any

from docutils import nodes
from myst_parser.mdit_to_docutils.base import DocutilsRenderer
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.docutils import SphinxRole

from shelf.citing.citations import CHOSEN, Citation, read_claim, split_at_divider
from shelf.pages.model import CITING_ROLES, ROLE_PATTERN
from shelf.render.cards import Cards
from shelf.render.gate import (
    FAULTS,
    checked_citation,
    edition_of,
    names_of,
    refuse,
    report_of,
    require_checked,
)
from shelf.render.nodes import cited, cited_node, is_within, span
from shelf.render.outdated import note_numbers_in_titles

Made = tuple[list[nodes.Node], list[nodes.system_message]]
_TEXT_OR_BRACE = re.compile(r"\\(?:text\w*|mbox)\s*\{|\\.|[{}]")
_EQUALS_BEFORE_BOUND = re.compile(r"(?<![<>!:=])(?:[=≈]|\\approx)\s*\Z")
_OPERATOR = re.compile(r"\s*(?:[-+/^<>]|\\(?:times|cdot|div|pm|[lg]eq?)(?![a-z]))")
_stock_alt_text = DocutilsRenderer.renderInlineAsText


def broken(text: str, error: Exception) -> nodes.Node:
    return span(nodes.Text(text), class_="shelf-broken", title=str(error))


class CitationRole(SphinxRole):
    def __call__(self, name: str, rawtext: str, text: str, *rest: Any, **named: Any) -> Made:
        # SphinxRole would strip the backslashes that a quoted key needs.
        self.source = text
        return super().__call__(name, rawtext, text, *rest, **named)

    def run(self) -> Made:
        try:
            return [self.make()], []
        except FAULTS as error:
            refuse(self.env, error, self.lineno)
            return [broken(self.source, error)], []

    def make(self) -> nodes.Node:
        return cited_node(checked_citation(self.env, self.source))


class ClaimRole(CitationRole):
    def make(self) -> nodes.Node:
        report, text = report_of(self.env), names_of(self.env).expand_claim(self.source)
        require_checked(text, report.claims)
        claim = read_claim(report.results, text)
        inliner: Any = self.inliner
        words, _ = inliner.parse(claim.words, self.lineno, inliner, inliner.parent)
        # The condition may hold an exercise's answer.
        condition = f": {claim.condition}" if edition_of(self.env).has_solutions else ""
        return span(*words, class_="claim", title=f"Checked at each build{condition}")


class GivenRole(CitationRole):
    def make(self) -> nodes.Node:
        shown, source = split_at_divider(self.source)
        origin = "Chosen, not measured" if source in (None, CHOSEN) else f"Quoted from {source}"
        return span(nodes.Text(re.sub(r"^-(?=[\d.])", "−", shown)), class_="given", title=origin)


class FillValues(SphinxTransform):
    # After the page is parsed, and before Sphinx copies its headings into the contents.
    default_priority = 200

    def apply(self, **_: Any) -> None:
        self.cards = Cards.of(self.env)
        self.in_titles: list[str] = []
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, cited):
                self._fill(node, node.attributes.pop("citation"))
            elif isinstance(node, nodes.math | nodes.math_block) and "`" in node.astext():
                node[:] = [nodes.Text(self._substitute(node.astext(), node, in_maths=True))]
            elif isinstance(node, nodes.image) and "`" in node.get("alt", ""):
                node["alt"] = self._substitute(node["alt"], node, in_maths=False)
        note_numbers_in_titles(self.env, self.in_titles)
        if self.cards:
            self.document += nodes.raw("", self.cards.html(), format="html")

    def _fill(self, node: cited, citation: Citation) -> None:
        node["card"], node["href"] = self.cards.add(citation)
        node["is_text"] = citation.printed.number is None
        node += nodes.Text(citation.printed.text)
        before = node.previous_sibling() if citation.printed.is_bound else None
        if isinstance(before, nodes.Text):
            node.parent.replace(before, nodes.Text(_EQUALS_BEFORE_BOUND.sub("", before)))
        if is_within(node, nodes.title, nodes.caption, nodes.rubric):
            self.in_titles.append(citation.printed.text)

    def _substitute(self, text: str, node: nodes.Element, *, in_maths: bool) -> str:
        bounds: set[int] = set()
        """Where one stands. It brings its own relation, so `p = ` and `< 0.001` read p < 0.001."""

        def replace(role: re.Match[str]) -> str:
            name, content = role["role"], role["content"].replace("\n", " ")
            if name == "claim":
                return self._substitute(split_at_divider(content)[0], node, in_maths=in_maths)
            if name == "given":
                shown = split_at_divider(content)[0]
                if not in_maths:
                    return shown
                tex = (
                    "{" + re.sub(r"(?<!\\)%", r"\\%", re.sub(r"(?<=\d),(?=\d)", "{,}", shown)) + "}"
                )
            elif name in CITING_ROLES:
                try:
                    citation = checked_citation(self.env, content, node)
                except FAULTS as error:
                    refuse(self.env, error, node.line)
                    return "??"
                if citation.printed.is_bound and not (
                    in_maths and _OPERATOR.match(text, role.end())
                ):
                    bounds.add(role.start())
                if not in_maths:
                    return citation.printed.text
                tex = self.cards.link_in_tex(citation, citation.printed.tex)
                if _needs_brackets(citation, text[: role.start()], text[role.end() :]):
                    tex = rf"\left({tex}\right)"
            else:
                return role[0]
            return f"${tex}$" if _inside_text(text[: role.start()]) else tex

        filled, position = "", 0
        for role in ROLE_PATTERN.finditer(text):
            filled += text[position : role.start()]
            shown, position = replace(role), role.end()
            if role.start() in bounds:
                filled = _EQUALS_BEFORE_BOUND.sub(r"\\;" if in_maths else "", filled)
            filled += shown
        return filled + text[position:]


def _needs_brackets(citation: Citation, before: str, after: str) -> bool:
    """A value that turns out negative, or gains a power of ten, must not change the formula."""
    tex = citation.printed.tex
    if citation.printed.is_bound:
        return bool(_OPERATOR.match(after) or re.search(rf"(?:{_OPERATOR.pattern})\s*\Z", before))
    if after.lstrip().startswith("^") or before.rstrip().endswith("/"):
        return tex.startswith("-") or r"\times" in tex
    return tex.startswith("-") and before.rstrip().endswith(("+", "-", r"\times", r"\cdot"))


def _inside_text(tex: str) -> bool:
    """Whether TeX that has come this far is within `\\text{…}`."""
    groups: list[bool] = []
    for mark in _TEXT_OR_BRACE.findall(ROLE_PATTERN.sub("", tex)):
        if mark == "}":
            del groups[-1:]
        elif mark.endswith("{") and mark != "\\{":
            groups.append(mark != "{")
    return any(groups)


def _alt_text_with_roles(self: DocutilsRenderer, tokens: list[Any]) -> str:
    """MyST drops roles from `![alt](…)`. Keep their source, for `FillValues`."""

    def text(token: Any) -> str:
        if token.type == "myst_role" and token.meta["name"] in (*CITING_ROLES, "claim", "given"):
            ticks = "``" if "`" in token.content else "`"
            return f"{{{token.meta['name']}}}{ticks}{token.content}{ticks}"
        if token.type in ("math_inline", "softbreak"):
            return token.content or " "
        return _stock_alt_text(self, [token])

    return "".join(map(text, tokens or []))


def add_roles(app: Sphinx) -> None:
    app.add_role("glue", CitationRole(), override=True)
    for name in ("", "any", "text"):
        app.add_role_to_domain("glue", name, CitationRole(), override=True)  # type: ignore[arg-type]
    app.add_role("claim", ClaimRole())
    app.add_role("given", GivenRole())
    app.add_transform(FillValues)
    DocutilsRenderer.renderInlineAsText = _alt_text_with_roles  # type: ignore[method-assign]
