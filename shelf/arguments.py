"""Each command's arguments. Its module is imported lazily, so that `check` never loads Sphinx."""

from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shelf.store.project import Project
lazy import shelf.commands.accept as accept_command
lazy import shelf.commands.build as build_command
lazy import shelf.commands.check as check_command
lazy import shelf.commands.draw as draw_command
lazy import shelf.commands.keep as keep_command
lazy import shelf.commands.new as new_command
lazy import shelf.commands.record as record_command
lazy import shelf.commands.run as run_command
lazy import shelf.commands.serve as serve_command
lazy import shelf.commands.trace as trace_command
lazy import shelf.commands.verify as verify_command
lazy from shelf.store.figures import figure_modules
lazy from shelf.store.scripts import find_labs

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
    chosen = [Path(name).name.removesuffix(".py").rpartition(".")[2] for name in names or known]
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
    raise typer.Exit(build_command.build(project, solutions=solutions, draft=draft, strict=strict))


@app.command()
def check(
    root: Root = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the problems as JSON.")] = False,
    number_words: Annotated[
        bool, typer.Option("--number-words", help="Also list 'twice' and the like outside claims.")
    ] = False,
) -> None:
    """List every problem, with its fix, without rendering."""
    raise typer.Exit(
        check_command.check(_project(root), as_json=as_json, number_words=number_words)
    )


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
    raise typer.Exit(accept_command.accept(_project(root), yes=yes, only=only))


@app.command()
def record(
    root: Root = None,
    force: Force = False,
    only: Annotated[str, typer.Option(help="Pages, with * for anything: 'book/inside/*'.")] = "*",
) -> None:
    """Execute each chapter whose cells or models changed, and store the outputs."""
    raise typer.Exit(record_command.record(_project(root), force=force, only=only))


@app.command()
def run(
    labs: Labs = None,
    force: Force = False,
    device: DeviceOption = Device.AUTO,
    root: RootOption = None,
) -> None:
    """Run the labs that are missing, stale or unexecuted, then redraw their figures."""
    project = _project(root)
    known = find_labs(project)
    raise typer.Exit(
        run_command.run(project, known, _chosen(labs, known, "lab"), force=force, device=device)
    )


@app.command()
def draw(
    modules: Labs = None,
    force: Force = False,
    png: Annotated[Path | None, typer.Option(help="Also save PNG copies in this folder.")] = None,
    root: RootOption = None,
) -> None:
    """Redraw the figures whose code or values changed."""
    project = _project(root)
    chosen = _chosen(modules, figure_modules(project), "module of figures")
    raise typer.Exit(draw_command.draw(project, chosen, force=force, png=png))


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
    project = _project(root)
    known = find_labs(project)
    chosen = [known[name] for name in _chosen(labs, known, "lab")]
    raise typer.Exit(verify_command.verify(project, chosen, quick=quick, device=device))


@app.command()
def keep(
    labs: list[str],
    reason: Annotated[
        str, typer.Option(help="Why it is not measured again. The Shelf shows this.")
    ],
    root: RootOption = None,
) -> None:
    """Keep results whose code changed, if their probes still pass."""
    if not reason.strip():
        raise typer.BadParameter("--reason cannot be empty")
    project = _project(root)
    known = find_labs(project)
    chosen = [known[name] for name in _chosen(labs, known, "lab")]
    raise typer.Exit(keep_command.keep(project, chosen, reason.strip()))


# A negative number is a key to look up, not an option.
@app.command(context_settings={"ignore_unknown_options": True})
def trace(key: str, root: RootOption = None) -> None:
    """Show where a key, or a number as printed, comes from and where it is cited."""
    raise typer.Exit(trace_command.trace(_project(root), key))


@app.command()
def serve(root: Root = None, port: Annotated[int, typer.Option(min=0, max=65535)] = 8000) -> None:
    """Preview the book on loopback, rebuilding as files change."""
    raise typer.Exit(serve_command.serve(_project(root), port))


@app.command()
def new(
    folder: Path,
    blank: Annotated[bool, typer.Option("--blank", help="A one-chapter starter.")] = False,
) -> None:
    """Make an editable copy of the whole course."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise typer.BadParameter(f"{folder} is not an empty folder; nothing was written")
    raise typer.Exit(new_command.new(folder, blank=blank))
