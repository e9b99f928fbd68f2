"""What a person reads as one thing, with all that its truth rests on.

That is a sentence, a row of a table, a `{result-table}`, a worked example or a widget.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from shelf.checking.report import Report, Use
from shelf.checking.rows import Labels
from shelf.citing.citations import split_at_divider
from shelf.citing.evaluation import Applied, Term
from shelf.citing.syntax import AGGREGATES
from shelf.citing.tables import split_column, template_pieces
from shelf.citing.worked import remark_of
from shelf.pages.model import CITING_ROLES, ROLE_PATTERN, Kind, Mention
from shelf.store.keys import STRING, KeyPath
from shelf.store.lock import Entry, Reading
from shelf.store.precision import EXACT
from shelf.store.results import Value

_BLOCKS = (Kind.TABLE, Kind.WORKED, Kind.WIDGET)
_LONGEST_BASIS = 400
_OPENING = 48
_BRACKET = rf"""\[(?:{STRING}|\[(?:{STRING}|\d+)\]|[^\]"'])*+\]"""
_STEP = re.compile(rf"\.?\w+|{_BRACKET}")
# One step down a result, in a key. A filter and the index among its rows are one step.
_MOVE = re.compile(
    rf"\.?\w+|\[(?:{STRING})\]|(?:(?!\[\d+\]){_BRACKET})?(?P<index>\[\d+\])|{_BRACKET}"
)
_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(eq=False)
class Passage:
    page: str
    words: str
    uses: list[Use] = field(default_factory=list)
    keys: dict[str, list[Mention]] = field(default_factory=dict)
    """Its keys in the lock, and where it needs each."""

    @property
    def mention(self) -> Mention:
        return self.uses[0].mention

    @property
    def mentions(self) -> list[Mention]:
        return list({use.mention.line: use.mention for use in self.uses}.values())

    @cached_property
    def identity(self) -> str:
        cited = {value.key for use in self.uses for value in use.operands}
        return _digest("\n".join([self.words, *_general_keys(cited)]))

    def reading(self, entries: dict[str, Entry]) -> Reading:
        basis = _encode([entries[key].value for key in sorted(self.keys)])
        opening = self.words if len(self.words) <= _OPENING else self.words[:_OPENING] + "…"
        return Reading(
            self.page, opening, self.identity, _digest(basis) if basis[_LONGEST_BASIS:] else basis
        )


def is_structure(key: str) -> bool:
    return key.startswith(("row(", "keys("))


class Passages:
    """Every passage of a book, and the entry that each of their keys would have in the lock now."""

    def __init__(self, report: Report) -> None:
        self._report, self._results = report, report.results
        self._labels: dict[KeyPath, Labels] = {}
        self._unlabelled: set[str] = set()
        self.entries = {key: report.entry(value) for key, (value, _) in report.cited.items()}
        self.all = self._gather()
        self._by_key: dict[str, list[Passage]] = {}
        for passage in self.all:
            self._complete(passage)
            for key in passage.keys:
                self._by_key.setdefault(key, []).append(passage)

    def mentions_of(self, key: str) -> list[Mention]:
        return [mention for passage in self._by_key[key] for mention in passage.keys[key]]

    def _gather(self) -> list[Passage]:
        blocks = {
            (each.file, each.body_line): each
            for page in self._report.pages.values()
            for each in page.mentions
            if each.kind in _BLOCKS
        }
        found: dict[tuple[str, object], Passage] = {}
        for use in self._report.uses:
            mention = use.mention
            source = (
                blocks[mention.file, mention.body_line]
                if mention.kind in _BLOCKS
                else mention.sentence
            )
            if (place := (use.page.name, source)) not in found:
                words = _words(source if isinstance(source, str) else _block_text(source))
                found[place] = Passage(use.page.name, " ".join(words.split()))
            found[place].uses.append(use)
        return [each for each in found.values() if any(use.operands for use in each.uses)]

    def _complete(self, passage: Passage) -> None:
        for use in passage.uses:
            for key in (*(value.key for value in use.operands), *self._structure(use)):
                passage.keys.setdefault(key, []).append(use.mention)

    def _structure(self, use: Use) -> Iterator[str]:
        """The keys of the orders and rows that give a use's values their meaning."""
        if use.citation is None and use.mention.kind in (Kind.TABLE, Kind.WIDGET):
            for value in use.operands:
                if value.key.startswith("len(") and (names := self._names_in(value)):
                    key = f"keys({value.key[4:-1]})"
                    self.entries[key] = Entry(names, EXACT)
                    yield key
        if use.mention.kind is Kind.WIDGET:
            return  # Its data is locked whole, labels included.
        whole = set(self._taken_whole(use.citation.term if use.citation else use.term))
        for value in use.operands:
            for name, row in _indexed_rows(value):
                if row[:-1] not in whole and self._is_labelled(key := f"row({name})", row):
                    yield key

    def _names_in(self, length: Value) -> list[str]:
        """The keys of the record that was counted, unless it is a list or only some were chosen."""
        node = self._results.container(length.path)
        return list(node) if isinstance(node, dict) and len(node) == length.value else []

    def _taken_whole(self, term: Term | None) -> Iterator[KeyPath]:
        """The lists of which a term only takes a sum or the like, which no order can change."""
        if not isinstance(term, Applied):
            return
        paths = [each.path for each in term.arguments if isinstance(each, Value)]
        if term.name in AGGREGATES and len(paths) == len(term.arguments):
            for depth, steps in enumerate(map(set, zip(*paths, strict=False))):
                if len(steps) > 1:
                    if depth and len(steps) == len(self._results.container(paths[0][:depth])):
                        yield paths[0][:depth]
                    return
        elif not paths:
            for argument in term.arguments:
                yield from self._taken_whole(argument)

    def _is_labelled(self, key: str, row: KeyPath) -> bool:
        if key not in self.entries and key not in self._unlabelled:
            if (rows := row[:-1]) not in self._labels:
                self._labels[rows] = Labels(self._results, rows)
            locked = self._report.lock.entries.get(key)
            labels = self._labels[rows].of(int(row[-1]), locked and locked.value)
            if labels or locked:
                self.entries[key] = Entry(labels, EXACT)
            else:
                self._unlabelled.add(key)
        return key in self.entries


def _general_keys(keys: Collection[str]) -> list[str]:
    """Where the data decides which rows are read, a passage is the same whichever they are."""
    counted = {key[4:-1] for key in keys if key.startswith("len(")}
    counted |= {key[5 : key.rindex("[")] for key in keys if key.startswith("keys(")}
    if not counted:
        return sorted(keys)

    def general(key: str) -> str:
        if key.startswith("sorted("):
            return key[: key.rindex("[")]
        start = key.index("(") + 1 if key.startswith(("len(", "keys(")) else 0
        return _STEP.sub(lambda step: "*" if key[start : step.start()] in counted else step[0], key)

    return sorted(set(map(general, keys)))


def _indexed_rows(value: Value) -> Iterator[tuple[str, KeyPath]]:
    """The key and path of each row that is reached by its position, and not by a filter alone."""
    if "[" not in value.key or value.key.startswith("sorted(") or "_meta" in value.path[1:2]:
        return
    key = value.key.partition("(")[2] if value.key.startswith(("len(", "keys(")) else value.key
    for depth, step in enumerate(_MOVE.finditer(key), start=1):
        if step["index"] and depth <= len(value.path) and type(value.path[depth - 1]) is int:
            yield key[: step.end()], value.path[:depth]


def _words(text: str) -> str:
    """Without expressions, so that a name in place of a path changes nothing."""

    def replace(role: re.Match[str]) -> str:
        if role["role"] in ("claim", "given"):
            return _words(split_at_divider(role["content"])[0])
        return "_" if role["role"] in CITING_ROLES else role[0]

    return ROLE_PATTERN.sub(replace, text)


def _block_text(block: Mention) -> str:
    lines = [line for line in block.body if line.strip()]
    if block.kind is Kind.WORKED:
        steps = (f"{line.partition('=')[0].strip()} {remark_of(line)}".strip() for line in lines)
        return f"Worked: {'; '.join(steps)}"
    if block.kind is Kind.WIDGET:
        return f"Widget: {block.text}"
    columns = [split_column(line) for line in lines if "|" in line]
    heads = (f"{head} {' '.join(template_pieces(cell)[::2])}" for head, cell in columns)
    return f"Table: {block.passage} | {' | '.join(heads)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
