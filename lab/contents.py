"""Write `lab/README.md`, the list of labs: `python -m lab.contents`."""

import re
from pathlib import Path, PurePosixPath

from shelf.store.project import Project, write_atomically
from shelf.store.results import Results
from shelf.store.scripts import Script, find_labs

HEAD = """\
# The labs

Each lab asks one question, and writes its answer to `out/NAME.json`, which the book cites.
`shelf verify NAME` runs it again and compares; `shelf run NAME` replaces a stale result.
A chapter's folder holds its labs, the code that it teaches, its figures and its inputs.
`kit/` holds what several chapters use.

Minutes are those of the recorded run. `python -m lab.contents` writes this page.

| Chapter | Lab | Question | Minutes |
|--:|---|---|--:|
"""


def chapter_of(script: Script) -> int | None:
    """The number in the name of the lab's folder. A reader's own lab may be in no such folder."""
    found = re.search(r"/ch(\d+)_", script.label)
    return int(found[1]) if found else None


def minutes(results: Results, name: str) -> str:
    if name not in results or not results[name].executed:
        return "not run"
    seconds = results[name].meta["seconds"]
    return "< 1" if seconds < 60 else str(int(seconds / 60 + 0.5))


def contents(project: Project) -> str:
    results, page = Results(project), HEAD
    for script in sorted(find_labs(project).values(), key=lambda s: (chapter_of(s) or 0, s.name)):
        link = f"[{script.name}]({PurePosixPath(script.label).relative_to('lab')})"
        question = script.question.replace("|", r"\|")
        cells = [str(chapter_of(script) or ""), link, question, minutes(results, script.name)]
        page += f"| {' | '.join(cells)} |\n"
    return page


if __name__ == "__main__":
    here = Project(Path(__file__).resolve().parents[1])
    write_atomically(here.lab / "README.md", contents(here))
