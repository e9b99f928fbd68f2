"""No cited value of the real book can move or vanish unnoticed."""

import json
import os
import random
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import pytest

from shelf.checking import check as gate
from shelf.checking.drift import check_drift
from shelf.checking.passages import Passages
from shelf.checking.report import Report
from shelf.checking.values import ValueChecker
from shelf.commands.new import new
from shelf.pages.book import Book
from shelf.pages.model import Kind
from shelf.store.digests import digest_in_order, digest_values
from shelf.store.lock import Lock
from shelf.store.project import Project

PROJECT = Project(Path(__file__).parents[2])
HARMS = ["push", "remove"]
CAUGHT = {"missing", "drifted"}
SAMPLE = 25


@pytest.fixture(scope="module")
def whole():
    report = gate.check(PROJECT)
    assert len(report.cited) > 1000
    return report


def pushed(original, key, tolerance):
    if key.startswith("len(") and isinstance(original, dict):
        return original | {"one more": next(iter(original.values()), 0)}
    if key.startswith("len("):
        return original + (original[-1:] or [0])
    if isinstance(original, bool):
        return not original
    if isinstance(original, str):
        return original + "x"
    reach = float(tolerance.around(original))
    return original + (
        int(reach) + 1 if isinstance(original, int) else 1.01 * reach + 1e-9 * (1 + abs(original))
    )


@contextmanager
def harmed(report, value, harm):
    """The result's document with one value changed, for as long as the block lasts."""
    document = report.results[value.stem].document
    holder, step = reduce(getitem, value.path[1:-1], document), value.path[-1]
    before = holder.copy()
    if harm == "push":
        holder[step] = pushed(holder[step], value.key, report.tolerance(value))
    elif isinstance(holder, dict):
        del holder[step]
    else:
        holder[step] = None  # Deleting would put its neighbour, which may equal it, in its place.
    yield document
    holder.clear()
    (holder.update if isinstance(holder, dict) else holder.extend)(before)


@pytest.mark.parametrize("harm", HARMS)
def test_each_cited_value_is_caught_in_turn(whole, harm):
    """Only the verdicts on values run here, so no digest can give the change away."""
    book, results, escaped = Book(PROJECT), whole.results, []
    # A lone citation is not the sentence that was read, and only its value may give it away.
    lock = Lock(whole.lock.entries, holds_values_only=True)
    for key, (value, uses) in whole.cited.items():
        page, mention = uses[0][:2]
        # A worked step is read with the steps above it.
        block = [
            each
            for each in page.mentions
            if each.kind is mention.kind and each.file == mention.file and each.line <= mention.line
        ]
        if mention.kind is Kind.TABLE and mention.line >= mention.body_line:
            mention = mention._replace(body=(mention.body[mention.line - mention.body_line],))
        citing = replace(page, mentions=block[-1:] if mention.kind is Kind.WORKED else [mention])
        report = Report(results, lock=lock, pages={page.name: citing})
        with harmed(whole, value, harm):
            results._values.clear()
            results._rows.clear()
            ValueChecker(book, report).check()
            passages = Passages(report)
        check_drift(report, passages)
        if not CAUGHT & {problem.verdict for problem in report.problems}:
            escaped.append(key)
    assert escaped == []


@pytest.mark.parametrize("harm", HARMS)
def test_a_resealed_file_does_not_get_past_the_checker(whole, harm, tmp_path, monkeypatch):
    """On disk, through the whole checker. A seeded sample, unless EVERY_VALUE is set."""
    new(tmp_path, blank=False)
    copy, escaped = Project(tmp_path), []
    (copy.book / "_config.yml").write_text(
        (copy.book / "_config.yml").read_text() + "only_build_toc_files: true\n"
    )
    # The lock never changes here, and would otherwise take most of the time.
    monkeypatch.setattr(gate, "read_lock", cache(gate.read_lock))
    keys = list(whole.cited)
    for key in keys if os.getenv("EVERY_VALUE") else random.Random(0).sample(keys, SAMPLE):
        value, uses = whole.cited[key]
        path = copy.out / f"{value.stem}.json"
        original = path.read_bytes()
        with harmed(whole, value, harm) as document:
            values = {name: each for name, each in document.items() if name != "_meta"}
            seal = digest_values if document["_meta"]["format"] == 1 else digest_in_order
            sealed = document["_meta"] | {"digest": seal(values)}
            path.write_text(json.dumps(values | {"_meta": sealed}))
        (copy.book / "_toc.yml").write_text(f"root: {uses[0].page.name}\n")
        problems = gate.check(copy).problems
        path.write_bytes(original)
        assert not any("edited by hand" in problem.message for problem in problems), key
        if not CAUGHT & {problem.verdict for problem in problems}:
            escaped.append(key)
    assert escaped == []
    assert gate.check(copy).problems == []
