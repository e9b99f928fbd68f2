"""What a lab prints when it has run."""

import re
import sys
from inspect import cleandoc
from itertools import islice
from pathlib import Path

from shelf.citing.citations import cite, show
from shelf.citing.syntax import Node, Reference
from shelf.errors import CitationError
from shelf.store.keys import key_text, leaves
from shelf.store.project import Project
from shelf.store.results import Result, Results
from shelf.store.scripts import Script

_FIRST_VALUES = 10


def findings(results: Results, script: Script) -> str:
    """The script's `FINDINGS` with its values filled in, or else its first few values."""
    values, (template, _) = results[script.name].values, script.findings
    if not template:
        first = islice(leaves(values), _FIRST_VALUES)
        return "\n".join(f"{key_text(path)} = {show(value)}" for path, value in first)
    own: dict[str, Node] = {key: Reference((script.name, key)) for key in values}
    return re.sub(
        r"\{([^{}]+)\}", lambda part: cite(results, part[1], own).printed.text, cleandoc(template)
    )


def print_findings(project: Project, script: Script, written: Path) -> None:
    results = Results(project)
    results.substitute(Result(project, written))
    try:
        text = findings(results, script)
    except CitationError as error:
        print(f"{script.label}:{script.findings[1]}: in FINDINGS: {error}", file=sys.stderr)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))
