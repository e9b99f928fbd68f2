"""The real course, enlarged with copies of its chapters that cite copies of its labs."""

import re
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import yaml

from shelf.commands.accept import accept
from shelf.commands.new import new
from shelf.store.project import Project, write_json
from shelf.store.results import Results

_CELL = re.compile(r"(^```\{code-cell\}.*?^```$)", re.MULTILINE | re.DOTALL)
_LABEL = re.compile(r"^\((?=\S+\)=$)|^:(?:label|name): |^:+\{solution\} ", re.MULTILINE)


def enlarge(folder: Path, times: int) -> Project:
    """Figures and appendices are shared by the copies. Each copy has labels of its own."""
    with redirect_stdout(None):
        new(folder, blank=False)
    project = Project(folder)
    results, contents = Results(project), project.book / "_toc.yml"
    toc = yaml.safe_load(contents.read_text(encoding="utf-8"))
    *parts, appendices = toc["parts"]
    toc["parts"] = list(parts)
    for prefix in (f"copy{number}_" for number in range(2, times + 1)):
        _copy_labs(results, prefix)
        for part in parts:
            names = [chapter["file"] for chapter in part["chapters"]]
            for name in names:
                _copy_chapter(results, name, prefix)
            toc["parts"].append(part | {"chapters": [{"file": prefix + name} for name in names]})
    toc["parts"].append(appendices)
    contents.write_text(yaml.safe_dump(toc), encoding="utf-8")
    with redirect_stdout(None):
        accept(project, yes=False, only="*")
    return project


def _copy_labs(results: Results, prefix: str) -> None:
    project = results.project
    for stem in results.paths:
        result, script = results[stem], f"lab/{prefix}{stem}.py"
        shutil.copyfile(project.root / result.meta["script"], project.root / script)
        copy = result.document | {"_meta": result.meta | {"script": script}}
        write_json(project.out / f"{prefix}{stem}.json", copy)


def _copy_chapter(results: Results, name: str, prefix: str) -> None:
    book, stems = results.project.book, "|".join(results.paths)
    cited = re.compile(
        rf"(?<![\w./\"-])(?=(?:{stems})(?:\.[a-z_]|\[))|(?<=executed\}} )(?=(?:{stems})$)", re.M
    )
    pieces = _CELL.split((book / f"{name}.md").read_text(encoding="utf-8"))
    # Cells are left alone, so that their recorded outputs still hold.
    pieces[::2] = [_LABEL.sub(rf"\g<0>{prefix}", cited.sub(prefix, text)) for text in pieces[::2]]
    copy = book / f"{prefix}{name}.md"
    copy.parent.mkdir(exist_ok=True)
    copy.write_text("".join(pieces), encoding="utf-8")
    shutil.copyfile(book / f"{name}.outputs.json", copy.with_suffix(".outputs.json"))
