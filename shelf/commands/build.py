"""`shelf build`: Jupyter Book's own build, with the gate certain to be in it."""

from pathlib import Path
from typing import Any

from jupyter_book.config import get_final_config
from jupyter_book.sphinx import REDIRECT_TEXT, build_sphinx
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from shelf.errors import ShelfError
from shelf.pages.book import Book, setting
from shelf.store.project import Project


def output_folder(project: Project, *, solutions: bool = True, draft: bool = False) -> Path:
    """Each kind of build has a folder of its own, so that none can leak into another."""
    kind = ["draft"] * draft + ["no-solutions"] * (not solutions)
    return project.book.joinpath("_build", *kind, "html")


def build(project: Project, *, solutions: bool, draft: bool, strict: bool) -> int:
    toc, config = project.book / "_toc.yml", project.book / "_config.yml"
    book = Book(project)
    try:
        first_page = parse_toc_data(book.toc).root.docname
    except MalformedError as error:
        raise ShelfError(project.label(toc), 1, f"not a table of contents: {error}") from None
    config_path: Any = config if config.exists() else None
    # These two are what `jupyter-book build` passes, so that both commands share one cache.
    overrides: dict[str, Any] = {
        "external_toc_path": toc.as_posix(),
        "latex_individualpages": False,
    }
    if "shelf" not in setting(book.config, "sphinx", "extra_extensions", default=[]):
        listed = get_final_config(user_yaml=config_path, cli_config=dict(overrides))[0][
            "extensions"
        ]
        overrides["extensions"] = [*listed, "shelf"]
    if draft:
        overrides["shelf_draft"] = True
    if not solutions:
        overrides["hide_solutions"] = True
    output = output_folder(project, solutions=solutions, draft=draft)
    status = build_sphinx(
        project.book,
        output,
        noconfig=True,
        path_config=config_path,
        confoverrides=overrides,
        quiet=True,
        # Sphinx warns about a page only when it reads it.
        freshenv=strict,
        force_all=strict,
        warningiserror=strict,
        keep_going=strict,
    )
    if status:
        return 1
    if not (output / "index.html").exists():
        redirect = REDIRECT_TEXT.format(first_page=Path(first_page).with_suffix(".html").as_posix())
        (output / "index.html").write_text(redirect, encoding="utf-8")
    print(f"Built {project.label(output)}/index.html")
    return 0
