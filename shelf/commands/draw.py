"""`shelf draw`: redraw the figures that are stale, and remove those that nothing draws."""

import io
from pathlib import Path
from typing import Any

lazy import matplotlib

from shelf.checking.freshness import figure_faults
from shelf.errors import CitationError, ShelfError
from shelf.launching.record import missing_package
from shelf.recording.provenance import noted_document
from shelf.recording.watch import Watch
from shelf.store.basis import Input, Present, digest_path
from shelf.store.code.sources import Sources
from shelf.store.figures import SIGNATURE, Drawing, FigureModule, figure_modules, orphans
from shelf.store.project import Project, write_atomically
from shelf.store.results import Results


def draw(
    project: Project, names: list[str], *, force: bool = False, png: Path | None = None
) -> int:
    status = 0
    with project.locked("the figures"):
        present = Present(Results(project), with_data=True)
        modules = figure_modules(project, present.sources)
        for path in list(orphans(project, modules)):
            path.unlink()
            print(f"removed {project.label(path)}, which no function draws")
        for module in (modules[name] for name in names if name in modules):
            try:
                if force or png or figure_faults(module, present):
                    module.record(
                        {
                            each.file.name: _draw(
                                module, each, present.results, present.sources, png
                            )
                            for each in module.drawings
                        }
                    )
            except ShelfError as error:
                print(error)
                status = 1
            except ModuleNotFoundError as error:
                print(missing_package(module.label, error))
                status = 1
    return status


def _draw(
    module: FigureModule, drawing: Drawing, results: Results, sources: Sources, png: Path | None
) -> dict[str, Any]:
    """Draws one figure from fresh imports and settings, and returns its record."""
    try:
        read = [results[stem] for stem in drawing.stems]
    except CitationError as error:
        raise ShelfError(module.label, drawing.line, str(error)) from None
    watch = Watch(module.project, sources)
    watch.reach.add(module.module, drawing.function)
    with matplotlib.rc_context(), watch:
        documents = list(map(noted_document, read))
        if all(result.executed for result in read):
            function = getattr(watch.imports.execute(module.label), drawing.function)
            _save(function(*documents), drawing.file, png)
            print(f"drew {module.project.label(drawing.file)}")
        else:
            drawing.file.unlink(missing_ok=True)
        basis = watch.basis()
    return {"module": module.label, "file": digest_path(Input.FILES, drawing.file), **basis}


def _save(figure: Any, path: Path, png: Path | None) -> None:
    """With no date and no random ids, so that the same figure is the same file."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "shelf"}):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": SIGNATURE})
    write_atomically(path, text.getvalue())
    if png:
        png.mkdir(parents=True, exist_ok=True)
        figure.savefig(png / path.with_suffix(".png").name, dpi=110)
