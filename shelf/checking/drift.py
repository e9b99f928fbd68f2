"""The verdicts that compare the book with the lock: drifted and not accepted."""

import json
from collections import defaultdict

from shelf.checking.passages import Passage, Passages, is_structure
from shelf.checking.report import Report
from shelf.citing.citations import show
from shelf.errors import Verdict
from shelf.pages.model import Mention
from shelf.store.lock import Entry, Lock, Reading

UNRESOLVED = (Verdict.MISSING, Verdict.BAD_INPUT)
_NAMED_IN_ONE_MESSAGE = 3
_REREAD = "reread the sentence, then run `shelf accept`"


def is_same(one: Entry | None, other: Entry | None) -> bool:
    """Python takes 1 for 1.0 and for true. The lock does not."""
    return one == other and type(one and one.value) is type(other and other.value)


def verdict_on(key: str, locked: Entry | None, now: Entry) -> tuple[Verdict, str] | None:
    if locked is None:
        return Verdict.NOT_ACCEPTED, f"{key} is not in the lock"
    if is_same(locked, now):
        return None
    if not locked.tolerance.allows(locked.value, now.value):
        return (
            Verdict.DRIFTED,
            f"{key} was {show(locked.value)} ({locked.tolerance}) and is now {show(now.value)}",
        )
    if locked.tolerance != now.tolerance:
        return (
            Verdict.NOT_ACCEPTED,
            f"the precision of {key} was {locked.tolerance} and is now {now.tolerance}",
        )
    return None


class Readings:
    """Pairs each passage with its line in the lock."""

    def __init__(self, passages: Passages, lock: Lock) -> None:
        self._now, self._locked = passages.entries, passages.entries | lock.entries
        self.read: dict[Passage, Reading] = {}
        self.unread: dict[Passage, Reading] = {}
        """Accepted once, but against other values than today's."""
        lines = defaultdict(list)
        for line in sorted(lock.readings):
            lines[line.page, line.identity].append(line)
        for passage in passages.all:
            own = lines[passage.page, passage.identity]
            if held := [line for line in own if self._holds(passage, line)]:
                self.read[passage] = held[0]
        taken = set(self.read.values())
        for passage in passages.all:
            spare = [line for line in lines[passage.page, passage.identity] if line not in taken]
            if spare and passage not in self.read:
                self.unread[passage] = spare[0]

    def _holds(self, passage: Passage, line: Reading) -> bool:
        return (
            passage.reading(self._locked).basis == line.basis or self.changes(passage, line) == []
        )

    def changes(self, passage: Passage, line: Reading) -> list[str] | None:
        """What has moved past its precision since the line was written, if the line can tell."""
        values = json.loads(line.basis) if line.basis.startswith("[") else []
        if len(values) != len(passage.keys):
            return None
        return [
            f"{key} was {show(was)} and is now {show(now.value)}"
            for key, was in zip(sorted(passage.keys), values, strict=True)
            if not (now := self._now[key]).tolerance.allows(was, now.value)
        ]

    def why_unread(self, passage: Passage) -> str:
        changes = (self.changes(passage, self.unread[passage]) or [])[:_NAMED_IN_ONE_MESSAGE]
        return ": ".join(filter(None, ["accepted against other values", ", ".join(changes)]))


def check_drift(report: Report, passages: Passages) -> None:
    faulty = _check_entries(report, passages)
    if report.lock.holds_values_only:
        return
    readings = Readings(passages, report.lock)
    # With a citation broken, a sentence is known by only some of its keys.
    broken = {problem.file for problem in report.problems if problem.verdict in UNRESOLVED}
    for passage in passages.all:
        if passage in readings.read or not faulty.isdisjoint(passage.keys):
            continue
        if passage in readings.unread:
            cause = f"this was {readings.why_unread(passage)}; {_REREAD}"
            report.add(passage.mention, Verdict.DRIFTED, cause)
        elif passage.mention.file not in broken:
            cause = f"{show(passage.words)} is new or reworded; run `shelf accept`"
            report.add(passage.mention, Verdict.NOT_ACCEPTED, cause)


def _check_entries(report: Report, passages: Passages) -> set[str]:
    """Reports the keys that are new or have moved, and returns them."""
    lock, faulty = report.lock, set()
    # A table or a sum can hold hundreds of values, so new ones are gathered line by line.
    fresh: dict[tuple[str, int], tuple[Mention, list[str]]] = {}
    for key, now in passages.entries.items():
        found = verdict_on(key, lock.entries.get(key), now)
        if found is None or (lock.holds_values_only and is_structure(key)):
            continue
        faulty.add(key)
        mentions = passages.mentions_of(key)
        for place, mention in {(each.file, each.line): each for each in mentions}.items():
            if key in lock.entries:
                report.add(mention, found[0], f"{found[1]}; {_REREAD}")
            else:
                fresh.setdefault(place, (mention, []))[1].append(key)
    for mention, keys in fresh.values():
        named = ", ".join(keys[:_NAMED_IN_ONE_MESSAGE])
        if len(keys) > _NAMED_IN_ONE_MESSAGE:
            named += f" and {len(keys) - _NAMED_IN_ONE_MESSAGE} more"
        verb = "is" if len(keys) == 1 else "are"
        report.add(
            mention, Verdict.NOT_ACCEPTED, f"{named} {verb} not in the lock; run `shelf accept`"
        )
    return faulty
