"""Keeps a recorded string in a page's title as text, wherever the theme repeats the title."""

from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from shelf.render.nodes import cited


def unlink_title(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx's copy of the title stands inside links, and on pages with other cards."""
    for node in app.env.titles[app.env.docname].findall(cited):
        node["is_copy"] = True


def escape_titles(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """The theme takes these two as plain text, and writes them as HTML."""
    for key in context.keys() & {"pagetitle", "root_title"}:
        context[key] = f'<span class="mathjax_ignore">{escape(context[key])}</span>'
