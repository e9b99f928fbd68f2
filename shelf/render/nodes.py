"""The nodes that shelf adds to a document, and their HTML."""

from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from shelf.citing.citations import Citation


class cited(nodes.Inline, nodes.TextElement):
    """A cited value. It is empty during parsing, so that a heading's anchor holds no number."""


class tag(nodes.General, nodes.Element):
    """An HTML element that docutils has no node for, such as `details`."""


class inline_tag(nodes.Inline, nodes.TextElement):
    pass


def cited_node(citation: Citation) -> cited:
    return cited(citation=citation, support_smartquotes=False)


def element(name: str, *children: nodes.Node, **attributes: str) -> tag:
    return tag("", *children, name=name, html=attributes)


def span(*children: nodes.Node, **attributes: str) -> inline_tag:
    return inline_tag("", "", *children, name="span", html=attributes)


def as_text(text: str) -> inline_tag:
    """Recorded text, which neither smart quotes nor MathJax may touch."""
    node = span(nodes.Text(text), class_="mathjax_ignore")
    node["support_smartquotes"] = False
    return node


def is_within(node: nodes.Node, *kinds: type) -> bool:
    parent = node.parent
    return parent is not None and (isinstance(parent, kinds) or is_within(parent, *kinds))


def _open_tag(translator: Any, node: nodes.Element) -> None:
    attributes = {name.rstrip("_").replace("_", "-"): text for name, text in node["html"].items()}
    translator.body.append(translator.starttag(node, node["name"], "", **attributes))


def _close_tag(translator: Any, node: nodes.Element) -> None:
    translator.body.append(f"</{node['name']}>")


def _visit_cited(translator: Any, node: cited) -> None:
    if "citation" in node:  # A copy made during parsing, as a solution's of its exercise's title.
        text = escape(node["citation"].printed.text)
        translator.body.append(f'<span class="cited-text mathjax_ignore">{text}</span>')
        raise nodes.SkipNode
    text = escape(node.astext(), quote=False)
    # Recorded text is not for MathJax to read, wherever the theme copies it.
    kind = " cited-text mathjax_ignore" if node["is_text"] else ""
    if node.get("is_copy") or is_within(node, nodes.reference):
        translator.body.append(f'<span class="cited-in-link{kind}">{text}</span>')
    else:
        link = f'href="{escape(node["href"])}" data-card="{node["card"]}"'
        translator.body.append(f'<a class="cited{kind}" {link}>{text}</a>')
    raise nodes.SkipNode


def _pass(translator: Any, node: nodes.Node) -> None:
    pass


def add_nodes(app: Sphinx) -> None:
    elsewhere: Any = dict.fromkeys(["latex", "text", "man", "texinfo"], (_pass, _pass))
    app.add_node(cited, html=(_visit_cited, _pass), **elsewhere)
    for kind in (tag, inline_tag):
        app.add_node(kind, html=(_open_tag, _close_tag), **elsewhere)


def table_node(
    headers: list[list[nodes.Node]], rows: list[list[list[nodes.Node]]], right: set[int]
) -> nodes.table:
    """A table of inline content, with the columns in `right` set flush right."""

    def row_node(cells: list[list[nodes.Node]]) -> nodes.row:
        entries = [
            nodes.entry("", nodes.paragraph("", "", *cell), classes=["text-right"] * (n in right))
            for n, cell in enumerate(cells)
        ]
        return nodes.row("", *entries)

    group = nodes.tgroup("", *(nodes.colspec(colwidth=1) for _ in headers), cols=len(headers))
    group += [nodes.thead("", row_node(headers)), nodes.tbody("", *map(row_node, rows))]
    return nodes.table("", group, classes=["colwidths-auto", "result-table"])
