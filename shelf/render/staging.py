"""Sphinx writes beside the site, and only a build that succeeds is copied into it."""

import os
import re
from contextlib import ExitStack, suppress
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sphinx.application import Sphinx
from sphinx.config import Config

from shelf.render.cards import SHELF_FOLDER
from shelf.render.gate import project_of
from shelf.render.search_index import cleaned_index
from shelf.store.project import write_atomically

_SITE_BUILDERS = ("html", "dirhtml")
_STAMP, _COPYING = ".published", ".copying"
# Sphinx adds to these folders and never takes away. A file there is current if a page links to it.
_LINKED_FOLDERS = ("_images", "_downloads", "_sources", "_notebooks")
_LINK = re.compile(rf'(?:{"|".join(_LINKED_FOLDERS)})/[^"<>]*')
_MARK_OF_A_PAGE = b"documentation_options.js"
# Jupyter Book leads to a first page of another name by this, and writes it again if it is gone.
_MARK_OF_A_REDIRECT = b'\n<meta http-equiv="Refresh"'


def last_published(app: Sphinx) -> float:
    """When a build last succeeded. What a build did after that is not to be trusted."""
    if app.builder.name not in _SITE_BUILDERS:
        return float("inf")
    stamp = Path(app.outdir, _STAMP)
    return stamp.stat().st_mtime if stamp.exists() else 0


class Staging:
    def __init__(self) -> None:
        self._lock = ExitStack()
        self._site: Any = None
        self._written: set[str] = set()

    def wait_for_turn(self, app: Sphinx, config: Config) -> None:
        """Before Sphinx loads its cache, which all builders of one folder share."""
        project = project_of(app)
        folder = Path(app.doctreedir).parent
        name = project.label(folder) if folder.is_relative_to(project.root) else folder.name
        self._lock.enter_context(project.locked(name))

    def begin(self, app: Sphinx) -> None:
        if app.builder.name in _SITE_BUILDERS:
            self._site = site = app.outdir
            # A sibling, since MyST-NB and the theme keep files in the folder above.
            app.outdir = app.builder.outdir = site.with_name(f".{site.name}-staged")
            app.outdir.mkdir(exist_ok=True)

    def note_page(self, app: Sphinx, name: str, *_: object) -> None:
        self._written.add(name)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        with self._lock:
            if self._site is None:
                return
            fails_on_warnings = app.keep_going and app._warncount
            if not (error or app.statuscode or fails_on_warnings):
                staged = Path(app.outdir)
                if self._written:
                    _drop_removed(staged, _page_files(app, self._written | app.env.found_docs))
                _publish(staged, Path(self._site))
            app.outdir = app.builder.outdir = self._site


def _page_files(app: Sphinx, names: set[str]) -> set[Path]:
    builder: Any = app.builder
    return set(filter(Path.exists, (Path(builder.get_outfilename(name)) for name in names)))


def _drop_removed(staged: Path, pages: set[Path]) -> None:
    """Whenever Sphinx writes a page, it writes all that have no source, such as the search page."""
    links = {link for page in pages for link in _LINK.findall(page.read_text("utf-8", "replace"))}
    # An attribute holds one address, or several as a `srcset`.
    addresses = {unescape(each) for link in links for each in (link, *re.split(r"[\s#?')]", link))}
    linked = addresses | {unquote(each.rpartition("../")[2]) for each in addresses}
    for name in _files(staged):
        is_current = name.startswith(f"{SHELF_FOLDER}/") or name in linked or staged / name in pages
        if not is_current and _is_generated(staged, name):
            _remove(staged / name)


def _publish(staged: Path, site: Path) -> None:
    current = _files(staged) - {_STAMP, _COPYING}
    for name in current:
        source, target = staged / name, site / name
        if name == "searchindex.js":
            write_atomically(target, cleaned_index(source.read_text(encoding="utf-8")))
        elif not target.exists() or _state(target) != _state(source):
            target.parent.mkdir(parents=True, exist_ok=True)
            # By way of another name, so that a server never hands out half a file.
            source.copy(staged / _COPYING, preserve_metadata=True).move(target)
    for name in _files(site) - current:
        if _is_generated(site, name):
            _remove(site / name)
    (staged / _STAMP).touch()


def _files(folder: Path) -> set[str]:
    return {
        (parent / name).relative_to(folder).as_posix()
        for parent, _, names in folder.walk()
        for name in names
    }


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _is_generated(folder: Path, name: str) -> bool:
    """Anything else, such as a CNAME, was put there by its owner."""
    if name.partition("/")[0] in (SHELF_FOLDER, *_LINKED_FOLDERS):
        return True
    if not name.endswith(".html") or name.startswith("_static/"):
        return False
    html = (folder / name).read_bytes()
    return _MARK_OF_A_PAGE in html or (name == "index.html" and _MARK_OF_A_REDIRECT in html)


def _remove(path: Path) -> None:
    path.unlink()
    with suppress(OSError):  # Unless the folder holds more.
        os.removedirs(path.parent)
