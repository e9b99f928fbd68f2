"""`shelf accept`: show what moved, beside its sentences, and write the lock."""

import re
import sys

from shelf.checking.check import check, summary
from shelf.checking.drift import UNRESOLVED, Readings, check_drift, is_same, verdict_on
from shelf.checking.passages import Passage, Passages, is_structure
from shelf.checking.report import Report
from shelf.citing.citations import show
from shelf.errors import Verdict
from shelf.pages.model import Mention
from shelf.store.lock import Entry, Lock, read_lock, write_lock
from shelf.store.project import Project

_NEW_SHOWN = 50
_CLEARED_BY_ACCEPTING = (Verdict.DRIFTED, Verdict.NOT_ACCEPTED)


class _Book:
    """The book and its lock at one moment."""

    def __init__(self, project: Project, only: str) -> None:
        read_lock(project)  # A lock that cannot be read stops the command, and is not replaced.
        self.report = check(project)
        self.passages = Passages(self.report)
        self.lock = _upgraded(self.report.lock, self.passages)
        # Keys hold square brackets, so only the star is special in a pattern.
        self._pattern = re.compile(".*".join(map(re.escape, only.split("*"))) + r"([.\[].*)?")

    def is_named(self, key: str) -> bool:
        return bool(self._pattern.fullmatch(re.sub(r"^\w+\((.*)\)$", r"\1", key)))

    def is_on_named_page(self, passage: Passage) -> bool:
        return self.is_named(passage.mention.file) or self.is_named(passage.uses[0].page.label)

    def chosen_keys(self) -> dict[str, Entry]:
        on_pages = {
            key for each in self.passages.all if self.is_on_named_page(each) for key in each.keys
        }
        return {
            key: entry
            for key, entry in self.passages.entries.items()
            if key in on_pages or self.is_named(key)
        }

    def drop_unused(self) -> int:
        # A citation that is broken today must still meet its old value once it is mended.
        if any(problem.verdict in UNRESOLVED for problem in self.report.problems):
            return 0
        entries = self.lock.entries
        unused = [key for key in entries if key not in self.passages.entries and self.is_named(key)]
        for key in unused:
            del entries[key]
        readings = Readings(self.passages, self.lock)
        self.lock.readings = {*readings.read.values(), *readings.unread.values()}
        return len(unused)


class _Proposal:
    """What the author is shown. Nothing else reaches the lock, whatever happens meanwhile."""

    def __init__(self, book: _Book) -> None:
        self._book, self._old = book, dict(book.lock.entries)
        self._readings = readings = Readings(book.passages, book.lock)
        chosen = book.chosen_keys()
        self.new = {key: entry for key, entry in chosen.items() if key not in self._old}
        self.moved = {
            key: entry
            for key, entry in chosen.items()
            if key in self._old and not is_same(self._old[key], entry)
        }
        self.passages = [
            each
            for each in book.passages.all
            if book.is_on_named_page(each)
            or any(key in self.new or key in self.moved or book.is_named(key) for key in each.keys)
        ]
        self._unread = [each for each in self.passages if each in readings.unread]
        self._unseen = [
            each
            for each in self.passages
            if each not in readings.read and each not in readings.unread
        ]
        self._drifted = {
            key
            for key, now in book.passages.entries.items()
            if verdict_on(key, self._old.get(key, now), now)
        }
        self.needs_answer = bool(self._unread or self._drifted & self.moved.keys())

    def show(self) -> int:
        """Returns how many things an answer would accept."""
        citing, old = self._book.passages.mentions_of, self._old
        new = [(f"{key}: new, {_text(entry)}", citing(key)) for key, entry in self.new.items()]
        shown = self.new.keys() | self.moved.keys()
        new += [
            ("New or reworded:", each.mentions)
            for each in self._unseen
            if shown.isdisjoint(each.keys)
        ]
        for change, mentions in new[:_NEW_SHOWN]:
            self._describe(change, mentions)
        if len(new) > _NEW_SHOWN:
            print(f"and {len(new) - _NEW_SHOWN:,} more that are new")
        for key, entry in self.moved.items():
            within = "" if key in self._drifted else ", within its precision"
            self._describe(f"{key}: {_text(old[key])} → {_text(entry)}{within}", citing(key))
        # One that cites a drifted value has just been shown with it.
        drifted = self._drifted & self.moved.keys()
        unread = [each for each in self._unread if drifted.isdisjoint(each.keys)]
        for passage in unread:
            self._describe(f"This was {self._readings.why_unread(passage)}", passage.mentions)
        return len(self.moved) + len(unread)

    def _describe(self, change: str, mentions: list[Mention]) -> None:
        print(change, *self._book.report.sentences(mentions), sep="\n    ")

    def apply(self, lock: Lock, *, agreed: bool) -> tuple[int, int]:
        """Returns how many values were added and how many changed."""
        wanted = self.new | self.moved if agreed else self.new
        # What another command has written meanwhile stands.
        written = {
            key: entry
            for key, entry in wanted.items()
            if is_same(lock.entries.get(key), self._old.get(key))
        }
        lock.entries |= written
        entries = self._old | wanted
        unsettled = self._drifted - wanted.keys()
        settled = [each for each in self._unseen if unsettled.isdisjoint(each.keys)]
        if agreed:
            settled += self._unread
            settled += [
                each for each in self._readings.read if not self.moved.keys().isdisjoint(each.keys)
            ]
        settled = [each for each in settled if each.keys.keys() <= entries.keys()]
        earlier = self._readings.read | self._readings.unread
        lock.readings -= {earlier[each] for each in settled if each in earlier}
        lock.readings |= {each.reading(entries) for each in settled}
        return len(written.keys() & self.new), len(written.keys() & self.moved)


def accept(project: Project, *, yes: bool, only: str) -> int:
    book = _Book(project, only)
    proposal = _Proposal(book)
    if only != "*" and not proposal.passages and not any(map(book.is_named, book.lock.entries)):
        print(f"--only {only} matches no cited key and no page", file=sys.stderr)
        return 2
    count = proposal.show()
    is_asked = bool(count) and not yes and sys.stdin.isatty()
    agreed = _ask(count) if is_asked else yes

    with project.locked("cited.lock"):
        if is_asked or read_lock(project) != book.report.lock:
            book = _Book(project, only)
        new, changed = proposal.apply(book.lock, agreed=agreed)
        dropped = book.drop_unused()
        write_lock(project, book.lock)
    print(f"cited.lock: {new} new, {changed} changed, {dropped} dropped")
    if proposal.needs_answer and not agreed:
        print("Changes not accepted. Reread their sentences, then answer y or pass --yes.")
        return 1
    files = None if only == "*" else {each.mention.file for each in proposal.passages}
    return _report_what_remains(book, files)


def _upgraded(lock: Lock, passages: Passages) -> Lock:
    """A copy to work on. In format 1, a locked value vouched for every sentence that cited it."""
    if not lock.holds_values_only:
        return Lock(dict(lock.entries), set(lock.readings))
    entries = {
        key: now for key, now in passages.entries.items() if is_structure(key)
    } | lock.entries
    known = [each for each in passages.all if each.keys.keys() <= entries.keys()]
    return Lock(entries, {each.reading(entries) for each in known})


def _text(entry: Entry) -> str:
    return f"{show(entry.value, 200)} ({entry.tolerance})"


def _ask(count: int) -> bool:
    question = f"{count} changed. Do their sentences still say something true? [y/N] "
    try:
        return input(question).strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _report_what_remains(book: _Book, files: set[str] | None) -> int:
    report = book.report
    report.problems = [
        problem
        for problem in report.problems
        if problem.verdict not in _CLEARED_BY_ACCEPTING and (files is None or problem.file in files)
    ]
    if report.problems:
        print(*report.problems, f"{summary(report)} that accepting cannot clear", sep="\n")
    # A stale figure or cell output casts no doubt on a value, and is often mended next.
    results = set(map(report.results.label, report.results.paths))
    doubts = [x for x in report.problems if x.verdict is not Verdict.STALE or x.file in results]
    late = Report(report.results, lock=book.lock)
    if files is None and not doubts:
        check_drift(late, book.passages)
    if late.problems:
        print(*sorted(set(late.problems)), sep="\n")
        print("These changed while this command ran, and were not accepted. Run it again.")
    return int(bool(doubts or late.problems))
