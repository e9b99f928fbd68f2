"""`shelf check`: every problem, with its fix, without rendering."""

import dataclasses
import gc
import json

import shelf.checking.check as gate
from shelf.store.project import Project


def check(project: Project, *, as_json: bool = False, number_words: bool = False) -> int:
    gc.disable()  # All that a check makes is kept until it ends.
    report = gate.check(project)
    if as_json:
        problems = [dataclasses.asdict(problem) for problem in report.problems]
        found = {
            "ok": not problems,
            "problems": problems,
            "number_words": gate.worded_numbers(report),
        }
        print(json.dumps(found, indent=1))
    else:
        for each in gate.worded_numbers(report) if number_words else ():
            print("{file}:{line}: in words: {words}\n    {sentence}".format_map(each))
        print(*report.problems, gate.summary(report), sep="\n")
    return int(bool(report.problems))
