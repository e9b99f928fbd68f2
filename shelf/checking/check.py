"""The gate. `shelf check` and the Sphinx extension both call this."""

from shelf.checking.drift import check_drift
from shelf.checking.passages import Passages
from shelf.checking.pictures import check_pictures
from shelf.checking.report import Report
from shelf.checking.staleness import check_staleness
from shelf.checking.values import ValueChecker
from shelf.errors import ShelfError
from shelf.pages.book import Book
from shelf.pages.scan import scan_page
from shelf.store.lock import read_lock
from shelf.store.project import Project
from shelf.store.results import Results
lazy from shelf.pages.number_words import number_words


def check(project: Project) -> Report:
    report = Report(Results(project))
    for stage in (_check_pages, _check_lock, check_pictures, check_staleness):
        try:
            stage(report)
        except ShelfError as error:
            report.problems.append(error.problem)
    report.problems = sorted(set(report.problems))
    return report


def _check_pages(report: Report) -> None:
    book = Book(report.results.project)
    report.offers_notebooks = book.offers_notebooks
    for name, path in book.pages().items():
        page = report.pages[name] = scan_page(book, report.results, name, path)
        report.problems += page.problems
    ValueChecker(book, report).check()


def _check_lock(report: Report) -> None:
    report.lock = read_lock(report.results.project)
    check_drift(report, Passages(report))


def worded_numbers(report: Report) -> list[dict[str, object]]:
    """For the author to read through. None of them is a problem."""
    return [
        {"file": each.file, "line": each.line, "words": each.text, "sentence": report.reading(each)}
        for each in (
            found._replace(names=page.names)
            for page in report.pages.values()
            for found in number_words(page)
        )
    ]


def summary(report: Report) -> str:
    if count := len(report.problems):
        return f"{count:,} problem{'s' * (count > 1)}"
    return f"No problems: {len(report.cited):,} values cited on {len(report.pages):,} pages"
