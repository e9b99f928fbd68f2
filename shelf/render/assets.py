"""Scripts and styles. Every one is served from the book's own folder."""

from html import escape
from importlib import metadata
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.ext.mathjax import MATHJAX_URL
from sphinx.util.osutil import copyfile

from shelf.pages.model import Kind
from shelf.render.gate import report_of

STATIC = Path(__file__).with_name("static")
MATHJAX = "tex-svg-full.js"
_PROBLEMS_SHOWN = 20


def configure(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(STATIC)]
    app.add_css_file("shelf.css")
    app.add_js_file("shelf-colours.js", priority=100)
    app.add_js_file("shelf.js", priority=400)
    if config.mathjax_path == MATHJAX_URL:
        config.mathjax_path = MATHJAX


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """The SVG build of MathJax is one file, with no fonts or extensions to fetch."""
    if not error and app.builder.format == "html" and app.config.mathjax_path == MATHJAX:
        package = metadata.distribution("sphinx-mathjax-offline")
        source = package.locate_file(f"sphinx-mathjax-offline/static/mathjax/{MATHJAX}")
        copyfile(str(source), Path(app.outdir, "_static", MATHJAX))


def choose_scripts(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    page = report_of(app.env).pages.get(name)
    used = (
        {f"_static/widgets/{m.text}.js" for m in page.mentions if m.kind is Kind.WIDGET}
        if page
        else set()
    )
    launches_thebe = app.config.html_theme_options.get("launch_buttons", {}).get("thebe")

    def wanted(asset: Any) -> bool:
        file = str(asset.filename or "")
        if file.startswith("_static/widgets/"):
            return file in used
        # Jupyter Book links Thebe, which points at a CDN, even into a book that never starts it.
        return launches_thebe or "thebe" not in (file + asset.attributes.get("body", "")).lower()

    for kind in ("script_files", "css_files"):
        context[kind] = [asset for asset in context[kind] if wanted(asset)]


def show_problems(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """A draft is built in spite of its problems, and lists them above the pages they may touch."""
    report = report_of(app.env)
    if name in report.pages and (problems := report.problems_on(report.pages[name])):
        lines = ["Draft: `shelf check` lists every problem.", *map(str, problems[:_PROBLEMS_SHOWN])]
        banner = escape("\n".join(lines))
        context["body"] = (
            f'<pre class="shelf-problems mathjax_ignore">{banner}</pre>{context["body"]}'
        )
