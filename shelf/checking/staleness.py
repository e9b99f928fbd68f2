"""The stale verdict: what is no longer fresh, its fix, and the sentences that rest on it."""

from collections.abc import Iterator
from pathlib import Path

from shelf.checking.freshness import Change, changes_since, figure_faults, outputs_fault
from shelf.checking.report import Report
from shelf.errors import Problem, ShelfError, Verdict
from shelf.pages.model import Kind, Page
from shelf.store.basis import Present
from shelf.store.figures import FigureModule, figure_modules, orphans


def check_staleness(report: Report) -> None:
    present = Present(report.results)
    modules = figure_modules(present.project, present.sources)
    # Each is a generator, so that a broken file stops its own check and no other.
    checks = [
        *(_stale_result(report, present, stem) for stem in report.results.paths),
        *(_stale_outputs(present, page) for page in report.pages.values() if page.cells),
        *(_stale_figures(report, present, module) for module in modules.values()),
        _orphaned_figures(report, modules),
    ]
    for check in checks:
        try:
            report.problems += check
        except ShelfError as error:
            report.problems.append(error.problem)


def _stale_result(report: Report, present: Present, stem: str) -> Iterator[Problem]:
    result = report.results[stem]
    changes = changes_since(result, present)
    if not changes:
        return
    fix = f"run `shelf run {stem}`"
    if "script" not in result.meta:
        fix = "restore it from git, or make it again as it was made"
    elif not present.sources.get(result.meta["script"]):
        fix = f"if it has moved, {fix}; or else restore the script, or delete its result"
    elif changes.keys() == {Change.DECLARATIONS}:
        fix += ", which records it without measuring again"
    elif changes.keys() == {Change.CODE}:
        fix += f", or if the change cannot move a value `shelf keep {stem} --reason …`"
    elif Change.VALUES in changes:
        fix = f"restore it from git, or {fix}"
    resting = report.results.downstream(stem)
    mentions = [use.mention for each in resting for use in report.uses_by_result.get(each, [])]
    message = f"{'; '.join(changes.values())}; {fix}"
    yield Problem(result.label, 1, Verdict.STALE, message, report.sentences(mentions))


def _stale_outputs(present: Present, page: Page) -> Iterator[Problem]:
    if fault := outputs_fault(page, present):
        yield Problem(page.label, fault[0], Verdict.STALE, f"{fault[1]}; run `shelf record`")


def _stale_figures(report: Report, present: Present, module: FigureModule) -> Iterator[Problem]:
    for drawing, cause in figure_faults(module, present).items():
        message = f"{present.project.label(drawing.file)}: {cause}; run `shelf draw {module.name}`"
        showing = _where_shown(report, drawing.file)
        yield Problem(module.label, drawing.line, Verdict.STALE, message, showing)


def _orphaned_figures(report: Report, modules: dict[str, FigureModule]) -> Iterator[Problem]:
    project = report.results.project
    for path in orphans(project, modules):
        message = "no function draws this any more; run `shelf draw`, which removes it"
        yield Problem(project.label(path), 1, Verdict.STALE, message, _where_shown(report, path))


def _where_shown(report: Report, figure: Path) -> tuple[str, ...]:
    return report.sentences(
        [
            mention._replace(text=f"the figure {mention.text}")
            for page in report.pages.values()
            for mention in page.mentions
            if mention.kind is Kind.FIGURE and Path(mention.text).name == figure.name
        ]
    )
