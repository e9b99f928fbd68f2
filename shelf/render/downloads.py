"""The theme's download menu: each chapter's notebook, and no source that holds a solution."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from shelf.notebooks.bundle import Bundle
from shelf.pages.model import Page
from shelf.render.excerpts import restrictions
from shelf.render.gate import FAULTS, edition_of
from shelf.store.project import write_json

NOTEBOOK_FOLDER = "_notebooks"


def withhold_sources(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """A source that no page links to is not published."""
    if not edition_of(app.env).has_solutions:
        context["sourcename"] = ""
        menu = _menu(context)
        menu[:] = [each for each in menu if "_sources/" not in each.get("url", "")]


def offer_notebook(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    edition = edition_of(app.env)
    report = edition.report
    page = report.pages.get(name)
    if not report.offers_notebooks or page is None or not page.cells:
        return
    # Most books offer none, and need not import the converter.
    from shelf.notebooks.export import chapter_notebook

    images = {copy: Path(app.srcdir, source) for source, copy in app.builder.images.items()}
    try:
        bundle, withheld = _publishable_bundle(app, page)
        notebook = chapter_notebook(
            bundle, page, context["body"], images, withheld, hidden_outputs=edition.has_solutions
        )
    except FAULTS:  # The gate has reported it, and only a draft gets this far.
        return
    target = f"{NOTEBOOK_FOLDER}/{name}.ipynb"
    write_json(Path(app.outdir, target), notebook)
    button = {
        "type": "link",
        "url": context["pathto"](target, 1),
        "text": ".ipynb",
        "icon": "fas fa-code",
        "tooltip": "Download as a notebook",
        "label": "download-notebook",
    }
    menu = _menu(context)
    menu[:] = [button, *(each for each in menu if each.get("text") != ".ipynb")]


def _publishable_bundle(app: Sphinx, page: Page) -> tuple[Bundle, list[str]]:
    """A bundle, and the files that it had to leave out."""
    edition = edition_of(app.env)
    bundle, withheld = Bundle(edition.report.results, page), []
    code = "\n".join(cell.source for cell in page.cells)
    for name, excerpt in restrictions(edition, bundle, code).items():
        del bundle.files[name]
        if excerpt is None:
            withheld.append(name)
        else:
            as_json = Path(name).with_suffix(".json").as_posix()
            bundle.files[as_json] = Path(app.doctreedir, "shelf-excerpt", as_json)
            write_json(bundle.files[as_json], excerpt)
    return bundle, withheld


def _menu(context: dict[str, Any]) -> list[dict[str, Any]]:
    buttons = context.get("header_buttons", [])
    menus = (each["buttons"] for each in buttons if each.get("label") == "download-buttons")
    return next(menus, buttons)
