"""The `shelf` program."""

import io
import sys
from pathlib import Path

from shelf.collector import collect_rarely
from shelf.errors import ShelfError
from shelf.store.project import Project
lazy from shelf.arguments import app
lazy from shelf.commands.check import check


def main() -> None:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe cannot encode → or ±, and a report must not die of that.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # Authors run this one most. It has nothing to parse, and loading Typer is an eighth of it.
        if sys.argv[1:] == ["check"] and (project := Project.around(Path.cwd())):
            sys.exit(check(project))
        app(prog_name="shelf")
    except ShelfError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'shelf'}: {error.strerror or error}")
