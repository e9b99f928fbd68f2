"""The project's code that a lab reached, for its source page."""

from functools import cache
from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from shelf.store.project import Project
from shelf.store.results import Result


def code_files(project: Project, result: Result) -> dict[str, Path]:
    """By name, with the script first. Format 1 names only the script."""
    script = result.meta["script"]
    used = [name for name, each in result.meta.get("code", {}).items() if each.get("definitions")]
    # Its own chapter's code comes before the kit.
    names = [script, *sorted(used, key=lambda name: Path(name).parent != Path(script).parent)]
    paths = {name: (project.root / name).resolve() for name in names}
    return {name: path for name, path in paths.items() if _is_project_code(project, path)}


def _is_project_code(project: Project, path: Path) -> bool:
    """A result file must not be able to publish any other file of the machine."""
    return (
        path.suffix == ".py"
        and path.is_relative_to(project.root)
        and not any(part.startswith(".") for part in path.relative_to(project.root).parts)
        and path.is_file()
        and path.stat().st_size > 0
    )


@cache  # Most labs share most of their files.
def highlighted(code: str) -> str:
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
