"""A rendered page as plain Markdown, in the pieces that stand between its code cells."""

import base64
import mimetypes
import re
import secrets
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

# A list or a rule starts with a mark or a number, and a code block with spaces.
_BLOCK_START = re.compile(r"[\s+=-]|\d+[.)](\s|$)")
_MARKUP = re.compile(r"[!#$&*:<>@\[\\\]_`|~\x00-\x1f]")
_LINK_IN_TEX = re.compile(r"\\href\{[^}]*\}\{\\class\{cited card-\d+\}")
Attachments = dict[str, dict[str, str]]


class _Converter(MarkdownConverter):
    def __init__(self, images: dict[str, Path]) -> None:
        super().__init__(
            heading_style="atx", bullets="-", escape_misc=True, table_infer_header=True
        )
        self.images = images
        # Random, so that no text on the page can pass for it.
        self.cell_mark = secrets.token_hex()
        self.attachments: Attachments = {}

    def escape(self, text: str, parent_tags: Any) -> str:
        return super().escape(text, parent_tags).replace("$", r"\$")  # type: ignore[misc]

    def convert_a(self, el: Any, text: str, parent_tags: Any) -> str:
        if "mathjax_ignore" in el.get("class", []):
            return _as_text(el.get_text())
        is_external = el.get("href", "").startswith("http")
        return super().convert_a(el, text, parent_tags) if is_external else text  # type: ignore[misc]

    def convert_img(self, el: Any, text: str, parent_tags: Any) -> str:
        name = unquote(el["src"].rpartition("/")[2])
        alt = self.escape(" ".join(el.get("alt", "").split()), parent_tags)
        if name not in self.images:
            return f"![{alt}]({el['src']})"
        content = base64.b64encode(self.images[name].read_bytes()).decode()
        self.attachments[name] = {mimetypes.guess_type(name)[0] or "image/png": content}
        return f"![{alt}](attachment:{name})"

    def convert_span(self, el: Any, text: str, parent_tags: Any) -> str:
        classes = el.get("class", [])
        if "mathjax_ignore" in classes:
            return _as_text(el.get_text())
        if "math" in classes:
            tex = _tex(el)
            return "$" + (tex.replace("|", r"\vert ") if "table" in parent_tags else tex) + "$"
        return f"({text})" if "worked-remark" in classes else text

    def convert_div(self, el: Any, text: str, parent_tags: Any) -> str:
        classes = el.get("class", [])
        if "cell" in classes:
            return f"\n\n{self.cell_mark}\n\n"
        if "math" in classes:
            return f"\n\n$$\n{_tex(el)}\n$$\n\n"
        if "dropdown" in classes or "toggle" in classes:
            title, _, rest = text.strip().partition("\n")
            # A summary is HTML, in which Markdown's escapes mean nothing.
            heading = el.find(class_="admonition-title")
            summary = escape(" ".join(heading.get_text().split()) if heading else title.strip("*"))
            summary = "Solution" if "solution" in classes else summary
            return f"\n\n<details><summary>{summary}</summary>\n\n{rest.strip()}\n\n</details>\n\n"
        return f"\n\n{text.strip()}\n\n"

    def convert_p(self, el: Any, text: str, parent_tags: Any) -> str:
        is_title = {"admonition-title", "rubric"} & set(el.get("class", []))
        return super().convert_p(el, f"**{text.strip()}**" if is_title else text, parent_tags)  # type: ignore[misc]


def _as_text(recorded: str) -> str:
    """In a form that neither Markdown, nor HTML, nor a notebook's MathJax takes for its own."""
    if not _MARKUP.search(recorded) and not _BLOCK_START.match(recorded):
        return recorded
    inert = _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", recorded)
    return f'<span class="mathjax_ignore">{inert}</span>'


def _tex(element: Any) -> str:
    tex = "".join(element.find_all(string=True, recursive=False)).strip()[2:-2]
    return " ".join(_LINK_IN_TEX.sub("{", re.sub(r"(?<!\\)%.*", "", tex)).split())


def pieces_between_cells(body: str, images: dict[str, Path]) -> list[tuple[str, Attachments]]:
    page = BeautifulSoup(body, "html.parser")
    for furniture in page.select("script, a.headerlink, .formula summary, .toctree-wrapper"):
        furniture.decompose()
    converter = _Converter(images)
    pieces = [piece.strip() for piece in converter.convert_soup(page).split(converter.cell_mark)]
    return [
        (
            piece,
            {name: each for name, each in converter.attachments.items() if f":{name})" in piece},
        )
        for piece in pieces
    ]
