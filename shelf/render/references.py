"""Fails the build on a reference to nothing, of which Sphinx and its extensions only warn."""

import logging
import re
import sys
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import NAMESPACE, get_node_location

from shelf.errors import Problem, Verdict
from shelf.render.gate import edition_of, project_of, report_of

_KINDS = re.compile(
    r"ref\.(ref|numref|doc|eq|term|any)|myst\.[xi]ref_missing|bibtex\.key_not_found"
    r"|(image|download)\.not_readable"
)
# These warnings have no kind.
_WORDS = re.compile(
    r"undefined label|Failed to create a cross reference|the link has no caption|numfig is disabled"
    r"|invalid numfig_format|toctree contains reference to nonexisting"
)
_TARGET = re.compile(r"""["'](?P<quoted>[^"']+)["']$|: (?P<last>[^"':]+)$""")


class BrokenReferences(logging.Handler):
    """Sphinx has no one event for them: each extension resolves, and warns, in its own way."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._found: set[tuple[str, str]] = set()

    def listen(self, app: Sphinx) -> None:
        self._env = app.env
        # First, since Sphinx's own handler rewrites a warning, and may raise it.
        logging.getLogger(NAMESPACE).handlers.insert(0, self)

    def emit(self, record: logging.LogRecord) -> None:
        kind = f"{getattr(record, 'type', '')}.{getattr(record, 'subtype', '')}"
        message = logging.LogRecord.getMessage(record)
        if _KINDS.fullmatch(kind) or _WORDS.match(message):
            match place := getattr(record, "location", None):
                case nodes.Node():
                    place = get_node_location(place)
                case (name, line):
                    place = f"{self._env.doc2path(name)}:{line}"
            self._found.add((str(place), re.sub(r" \[[\w.]+\]$", "", message)))

    def refuse(self, app: Sphinx, error: Exception | None) -> None:
        logging.getLogger(NAMESPACE).removeHandler(self)
        if self._found and not app.config.shelf_draft:
            problems = sorted({_located(app, *each) for each in self._found})
            print(*problems, "shelf: nothing was published", sep="\n", file=sys.stderr)
            app.statuscode = 1


def _located(app: Sphinx, place: str, message: str) -> Problem:
    """At the line that names the target. A warning gives its paragraph's at best."""
    project = project_of(app)
    name, first = re.fullmatch(r"(.*?)(?::(\d*|None))?", place, re.DOTALL).groups()  # type: ignore[union-attr]
    path, first = Path(app.srcdir, name), int(first) if first and first.isdigit() else 1
    found = _TARGET.search(message)
    target = Path(found["quoted"] or found["last"]).name if found else ""
    # Only sphinx-exercise leaves the label unquoted. It names the wrong page.
    before = r"solution\S*\s+" if re.match(r"undefined label: \w", message) else r"(?<![\w-])"
    named = re.compile(rf"{before}{re.escape(target)}(?![\w-])", re.IGNORECASE)
    pages = [(page.path, 1) for page in report_of(app.env).pages.values()]
    contents = [(project.book / "_toc.yml", 1)] * ("toctree" in message)
    for file, start in [*contents, (path, first), (path, 1), *pages] if target else []:
        lines = project.read_text(file).split("\n") if file.is_file() else []
        for number, line in enumerate(lines[start - 1 :], start):
            if named.search(line):
                return Problem(project.label(file), number, Verdict.MISSING, message)
    return Problem(project.label(path), first, Verdict.MISSING, message)


def name_hidden_target(
    app: Sphinx, env: BuildEnvironment, link: nodes.Element, words: nodes.Node
) -> nodes.Node | None:
    """A label that the book defines, and an edition without solutions lacks, is in a solution."""
    if edition_of(env).has_solutions:
        return None
    label = re.escape(link["reftarget"])
    defined = re.compile(
        rf":(label|name): *{label}\s|\({label}\)=|\$\$ *\({label}\)", re.IGNORECASE
    )
    if any(defined.search(text) for page in report_of(env).pages.values() for text in page.sources):
        is_worded = link.get("refexplicit") and link["reftype"] != "numref"
        return words if is_worded else nodes.inline("", "the solutions")
    return None
