"""`shelf verify`: measure again in scratch space, and compare within recorded precision."""

import time
from collections.abc import Iterator
from functools import cached_property

from shelf.checking.check import check
from shelf.checking.report import Report
from shelf.citing.citations import read_claim
from shelf.citing.evaluation import evaluate
from shelf.commands.replay import Replay, replay
from shelf.errors import CitationError
from shelf.pages.model import Kind
from shelf.recording.libraries import changed_libraries
from shelf.store.basis import Input, Present
from shelf.store.project import Project
from shelf.store.results import Result, Results
from shelf.store.scripts import Script

_SHOWN = 8


def verify(project: Project, scripts: list[Script], *, quick: bool, device: str) -> int:
    verifier = _Verifier(project, quick, device)
    passed = failed = skipped = 0
    for script in scripts:
        name, started = script.name, time.perf_counter()
        outcome, what = verifier.replay(script)
        if outcome.faults:
            failed += 1
            print_list(f"lab/out/{name}.json:1: not reproduced", outcome.faults)
        elif outcome.skipped:
            skipped += 1
            print(f"{name}: skipped: {outcome.skipped}")
        else:
            passed += 1
            took = f"{time.perf_counter() - started:.0f} s"
            print(f"{name}: reproduced {outcome.compared:,} {what} ({took})", flush=True)
        if outcome.varied:
            print_list(f"{name}: differs where it depends on the machine", outcome.varied, shown=3)
    if not passed and not failed:
        print("Nothing could be run, so nothing is verified.")
    print(f"verify: {passed} passed, {failed} failed, {skipped} skipped")
    return int(failed > 0 or passed == 0)


def print_list(heading: str, lines: list[str], shown: int = _SHOWN) -> None:
    more = [f"and {len(lines) - shown:,} more"] if len(lines) > shown else []
    print(heading, *lines[:shown], *more, sep="\n    ", flush=True)


def name_changed_libraries(result: Result) -> dict[str, str]:
    """Prints, and returns by name, the versions that differ from those it was last run with."""
    known = result.meta.get("packages", {}) | result.meta.get("replayed", {}).get("packages", {})
    changed = dict(changed_libraries(known))
    if changed:
        moves = ", ".join(f"{name} {known[name]} → {now}" for name, now in changed.items())
        print(f"{result.stem}: libraries changed since it ran: {moves}", flush=True)
    return changed


class _Verifier:
    def __init__(self, project: Project, quick: bool, device: str) -> None:
        self.project, self.quick, self.device = project, quick, device
        self.present = Present(Results(project), with_data=True)

    @cached_property
    def report(self) -> Report:
        return check(self.project)

    def replay(self, script: Script) -> tuple[Replay, str]:
        if script.name not in self.present.results:
            return Replay(faults=[f"it has no result; run `shelf run {script.name}`"]), ""
        result = self.present.results[script.name]
        only_probe = self.quick and "probe" in result.meta
        name_changed_libraries(result)
        outcome = replay(self.project, script, result, only_probe=only_probe, device=self.device)
        # A probe may read little of a data set, or none.
        data = {Input.DATA_FILES: result.meta.get("inputs", {}).get(Input.DATA_FILES, {})}
        if only_probe:
            changed = self.present.changed_inputs({"inputs": data})
            outcome.faults += [f"{each} is not what was measured" for each in changed]
        elif outcome.again and outcome.again.digest != result.digest:
            outcome.faults += self._false_claims(outcome.again)
        return outcome, "values of its probe" if only_probe else "values"

    def _false_claims(self, again: Result) -> Iterator[str]:
        """A value that varies may move as it likes, so long as no sentence becomes false."""
        results = Results(self.project)
        results.substitute(again)
        for use in self.report.uses_by_result.get(again.stem, []):
            if use.mention.kind is Kind.CLAIM:
                text, place = use.page.names.expand_claim(use.mention.text), use.mention
                try:
                    claim = read_claim(results, text)
                    fault = "" if evaluate(claim.term).value else f"“{claim.words}” is false"
                except CitationError as error:
                    fault = f"a claim cannot be tested ({error})"
                if fault:
                    yield f"{place.file}:{place.line}: of the new values, {fault}"
