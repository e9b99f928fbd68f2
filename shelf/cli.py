"""The command line. Each command imports its own module, so that `shelf check` starts fast."""

import dataclasses
import io
import json
import sys
from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shelf.collector import collect_rarely
from shelf.errors import ShelfError
from shelf.store.project import Project
from shelf.store.scripts import find_labs

app = typer.Typer(
    help="Builds a book whose numbers come from recorded runs, and refuses a wrong one.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


_ROOT_HELP = "The folder that holds book/ and lab/out/. By default, the nearest."
Root = Annotated[Path | None, typer.Argument(help=_ROOT_HELP, show_default=False)]
RootOption = Annotated[Path | None, typer.Option("--root", help=_ROOT_HELP, show_default=False)]
Labs = Annotated[list[str] | None, typer.Argument(help="By default, all.", show_default=False)]
DeviceOption = Annotated[Device, typer.Option(help="auto takes CUDA, else MPS, else the CPU.")]
Force = Annotated[bool, typer.Option("--force", help="Even what is up to date.")]


def _project(root: Path | None) -> Project:
    project = Project(root.resolve()) if root else Project.around(Path.cwd())
    if project is None:
        raise typer.BadParameter("no folder at or above this one holds book/ and lab/out/")
    if not project.book.is_dir():
        raise typer.BadParameter(f"{root} holds no folder book/; name the folder above the book")
    return project


def _chosen(names: list[str] | None, known: Collection[str], what: str) -> list[str]:
    chosen = [Path(name).name.removesuffix(".py").removeprefix("lab.") for name in names or known]
    for name in chosen:
        if name not in known:
            raise typer.BadParameter(f"no {what} {name!r}; there are: {', '.join(known) or 'none'}")
    return list(dict.fromkeys(chosen))


@app.command()
def build(
    root: Root = None,
    solutions: Annotated[
        bool, typer.Option(help="Without them, builds into _build/no-solutions.")
    ] = True,
    strict: Annotated[
        bool, typer.Option("--strict", "-W", help="Fail on Sphinx's warnings too.")
    ] = False,
    draft: Annotated[
        bool, typer.Option("--draft", help="Build in spite of problems, into _build/draft.")
    ] = False,
) -> None:
    """Check the book, then render book/_build/html."""
    project = _project(root)
    from shelf.commands.build import build

    raise typer.Exit(build(project, solutions=solutions, draft=draft, strict=strict))


@app.command()
def check(
    root: Root = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the problems as JSON.")] = False,
    number_words: Annotated[
        bool, typer.Option("--number-words", help="Also list 'twice' and the like outside claims.")
    ] = False,
) -> None:
    """List every problem, with its fix, without rendering."""
    from shelf.checking.check import check, summary, worded_numbers

    report = check(_project(root))
    if as_json:
        problems = [dataclasses.asdict(problem) for problem in report.problems]
        found = {"ok": not problems, "problems": problems, "number_words": worded_numbers(report)}
        print(json.dumps(found, indent=1))
    else:
        for each in worded_numbers(report) if number_words else ():
            print("{file}:{line}: in words: {words}\n    {sentence}".format_map(each))
        print(*report.problems, summary(report), sep="\n")
    raise typer.Exit(int(bool(report.problems)))


@app.command()
def accept(
    root: Root = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Accept changed values unasked.")
    ] = False,
    only: Annotated[
        str, typer.Option(help="Keys or pages, with * for anything: 'softmax.*'.")
    ] = "*",
) -> None:
    """Show old → new with each citing sentence, then write book/cited.lock."""
    from shelf.commands.accept import accept

    raise typer.Exit(accept(_project(root), yes=yes, only=only))


@app.command()
def record(
    root: Root = None,
    force: Force = False,
    only: Annotated[str, typer.Option(help="Pages, with * for anything: 'book/inside/*'.")] = "*",
) -> None:
    """Execute each chapter whose cells or models changed, and store the outputs."""
    from shelf.commands.record import record

    raise typer.Exit(record(_project(root), force=force, only=only))


@app.command()
def run(
    labs: Labs = None,
    force: Force = False,
    device: DeviceOption = Device.AUTO,
    root: RootOption = None,
) -> None:
    """Run the labs that are missing, stale or unexecuted, then redraw their figures."""
    from shelf.commands.run import run

    project = _project(root)
    known = find_labs(project)
    raise typer.Exit(run(project, known, _chosen(labs, known, "lab"), force=force, device=device))


@app.command()
def draw(
    modules: Labs = None,
    force: Force = False,
    png: Annotated[Path | None, typer.Option(help="Also save PNG copies in this folder.")] = None,
    root: RootOption = None,
) -> None:
    """Redraw the figures whose code or values changed."""
    from shelf.commands.draw import draw
    from shelf.store.figures import figure_modules

    known = figure_modules(_project(root))
    chosen = [known[name] for name in _chosen(modules, known, "module of figures")]
    raise typer.Exit(draw(chosen, force=force, png=png))


@app.command()
def verify(
    labs: Labs = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Of a lab with a probe, replay only that.")
    ] = False,
    device: DeviceOption = Device.AUTO,
    root: RootOption = None,
) -> None:
    """Run labs again in scratch space, and compare with lab/out."""
    from shelf.commands.verify import verify

    project = _project(root)
    raise typer.Exit(
        verify(project, _chosen(labs, find_labs(project), "lab"), quick=quick, device=device)
    )


@app.command()
def keep(
    lab: str,
    reason: Annotated[
        str, typer.Option(help="Why it is not measured again. The Shelf shows this.")
    ],
    root: RootOption = None,
) -> None:
    """Keep a result whose script changed, if its probe still passes."""
    from shelf.commands.keep import keep

    if not reason.strip():
        raise typer.BadParameter("--reason cannot be empty")
    project = _project(root)
    known = find_labs(project)
    raise typer.Exit(keep(project, known[_chosen([lab], known, "lab")[0]], reason.strip()))


# A negative number is a key to look up, not an option.
@app.command(context_settings={"ignore_unknown_options": True})
def trace(key: str, root: RootOption = None) -> None:
    """Show where a key, or a number as printed, comes from and where it is cited."""
    from shelf.commands.trace import trace

    raise typer.Exit(trace(_project(root), key))


@app.command()
def serve(root: Root = None, port: Annotated[int, typer.Option(min=0, max=65535)] = 8000) -> None:
    """Preview the book on loopback, rebuilding as files change."""
    from shelf.commands.serve import serve

    raise typer.Exit(serve(_project(root), port))


@app.command()
def new(
    folder: Path,
    blank: Annotated[bool, typer.Option("--blank", help="A one-chapter starter.")] = False,
) -> None:
    """Make an editable copy of the whole course."""
    from shelf.commands.new import new

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise typer.BadParameter(f"{folder} is not an empty folder; nothing was written")
    raise typer.Exit(new(folder, blank=blank))


def main() -> None:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe cannot encode → or ±, and a report must not die of that.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="shelf")
    except ShelfError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'shelf'}: {error.strerror or error}")
