"""The result files in `lab/out`."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from shelf.errors import CitationError, ShelfError
from shelf.store.digests import digest_in_order, digest_values
from shelf.store.keys import KeyPath, Pattern, Step, key_text, matches, parse_pattern
from shelf.store.precision import Precision, Scalar, Tolerance
from shelf.store.project import Project, line_of, require_format
from shelf.store.records import SUFFIXES, parse_result
from shelf.store.rows import Rows
from shelf.store.suggestions import Suggestions

FORMAT = 2
EXECUTED = "executed"
UNEXECUTED = "unexecuted"
_META_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(["status", "cause", "script", "fingerprint", "digest"], str),
    **dict.fromkeys(["inputs", "machine", "models", "data", "kept", "packages"], dict),
    **dict.fromkeys(["code", "attachments", "probe_data", "replayed"], dict),
    **dict.fromkeys(["varies", "seeds"], list),
    "seconds": (int, float),
}


class UnexecutedError(CitationError):
    """A value of a lab that has not run."""


@dataclass(frozen=True)
class Value:
    """One citable value. Its tolerance is None if it is a float with no recorded precision."""

    path: KeyPath
    key: str
    value: Scalar
    tolerance: Tolerance | None

    @property
    def stem(self) -> str:
        return str(self.path[0])


class Result:
    def __init__(self, project: Project, path: Path) -> None:
        self.stem = path.stem
        self.path = path
        self.label = project.label(path)
        text = project.read_text(path)
        self.document = self.values = parse_result(text, self.label)
        self.meta: dict[str, Any] = {}
        if isinstance(self.document, dict):
            self.values = {key: each for key, each in self.document.items() if key != "_meta"}
            self.meta = self.document.get("_meta", {})
        self._check_meta(text)
        try:
            self.precision = Precision(self.meta.get("precision", {}))
        except ValueError as error:
            raise ShelfError(self.label, line_of(text, '"precision"'), str(error)) from None

    def _check_meta(self, text: str) -> None:
        if not isinstance(self.meta, dict):
            raise ShelfError(self.label, line_of(text, '"_meta"'), "_meta must be a JSON object")
        line = line_of(text, '"format"')
        require_format(self.format, FORMAT, self.label, line)
        for name, kind in _META_TYPES.items():
            entry = self.meta.get(name)
            sound = name not in self.meta or isinstance(entry, kind)
            if sound and entry and name in ("inputs", "models", "data", "code", "probe_data"):
                sound = all(isinstance(each, dict) for each in entry.values())
            if not sound:
                cause = f"_meta.{name} is not as a lab writes it; restore the file from git"
                raise ShelfError(self.label, line_of(text, f'"{name}"'), cause)

    @property
    def format(self) -> int:
        return self.meta.get("format", 1)

    @property
    def executed(self) -> bool:
        return self.meta.get("status") != UNEXECUTED

    def varies(self, path: KeyPath) -> bool:
        """Whether the lab lists a value, or what holds it, in `VARIES`. No stem starts the path."""
        return any(matches(pattern, path, beneath=True) for pattern in self._varying)

    @cached_property
    def _varying(self) -> list[Pattern]:
        try:
            return [parse_pattern(str(text)) for text in self.meta.get("varies", [])]
        except ValueError as error:
            raise ShelfError(self.label, 1, f"_meta.varies: {error}") from None

    @property
    def is_csv(self) -> bool:
        return self.path.suffix.lower() == ".csv"

    @property
    def machine(self) -> str:
        machine = self.meta.get("machine")
        if not machine:
            return "not recorded"
        processor, device = machine.get("processor"), machine.get("device", "cpu")
        if device == "cpu":
            return f"{processor} CPU, {machine.get('cores')} cores, {machine.get('os')}"
        return f"{machine.get('accelerator', processor)} ({device}), {machine.get('os')}"

    @property
    def command(self) -> str | None:
        """What measures it again."""
        return f"shelf run {self.stem} --force" if "script" in self.meta else None

    @cached_property
    def digest(self) -> str:
        return digest_in_order(self.values)

    @cached_property
    def unordered_digest(self) -> str:
        """As format 1 has it."""
        return digest_values(self.values)


class Results:
    """Every result of a project, each read once and only when asked for."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.paths: dict[str, Path] = {}
        self._opened: dict[str, Result | ShelfError] = {}
        for path in sorted(project.out.glob("[!.]*")):
            if path.suffix.lower() in SUFFIXES and not path.is_dir():
                self._add(path)
        self._values: dict[KeyPath, Value] = {}
        self._rows: dict[KeyPath, Rows] = {}
        self._suggestions: dict[KeyPath, Suggestions] = {}

    def _add(self, path: Path) -> None:
        first = self.paths.setdefault(path.stem, path)
        if first != path:
            cause = f"it and {first.name} would both be cited as {path.stem}; rename one of them"
            self._opened[path.stem] = ShelfError(self.project.label(path), 1, cause)

    def substitute(self, result: Result) -> None:
        """Read this in place of the stored result of its name. Call it before reading any."""
        self.paths[result.stem], self._opened[result.stem] = result.path, result

    def label(self, stem: str) -> str:
        """Of its file, or of the file that a lab would write."""
        return self.project.label(self.paths.get(stem, self.project.out / f"{stem}.json"))

    def __contains__(self, stem: str) -> bool:
        return stem in self.paths

    def __getitem__(self, stem: str) -> Result:
        if stem not in self.paths:
            advice = self._nearest(stem, self.paths, ()) or f"run `shelf run {stem}`"
            raise CitationError(f"there is no lab/out/{stem}.json; {advice}")
        if stem not in self._opened:
            try:
                self._opened[stem] = Result(self.project, self.paths[stem])
            except ShelfError as error:
                self._opened[stem] = error
        opened = self._opened[stem]
        if isinstance(opened, ShelfError):
            raise opened.with_traceback(None)
        return opened

    def downstream(self, stem: str) -> list[str]:
        """A result and all that were worked out from it."""
        found = [stem]
        for upstream in found:
            for other in self.paths:
                reads = self[other].meta.get("inputs", {}).get("results", {})
                if upstream in reads and other not in found:
                    found.append(other)
        return found

    def node(self, path: KeyPath) -> Any:
        """Whatever lies at a path, which starts with the file's stem."""
        result = self[str(path[0])]
        if not result.executed and path[1:2] != ("_meta",):
            raise UnexecutedError(
                f"{key_text(path)} cannot be cited: the lab is unexecuted "
                f"({result.meta.get('cause')}); run `shelf run {result.stem}` where it can run, "
                "or move the passage into {if-executed}"
            )
        node = result.document
        for depth, step in enumerate(path[1:], start=1):
            if isinstance(node, dict):
                is_there = step in node
            else:
                is_there = (
                    type(node) is list and type(step) is int and -len(node) <= step < len(node)
                )
            if not is_there:
                raise self._no_key(node, step, path[:depth])
            node = node[step]
        return node

    def container(self, path: KeyPath) -> Any:
        """As `node`, but a whole file stands for its values, without `_meta`."""
        node = self.node(path)
        return node if len(path) > 1 else self[str(path[0])].values

    def rows(self, path: KeyPath) -> Rows:
        if path not in self._rows:
            if not isinstance(node := self.container(path), dict | list):
                raise CitationError(f"{key_text(path)} is a single value, and has no rows")
            self._rows[path] = Rows(node, may_be_typed=self[str(path[0])].is_csv)
        return self._rows[path]

    def value(self, path: KeyPath) -> Value:
        if path not in self._values:
            node, key = self.node(path), key_text(path)
            if isinstance(node, dict | list):
                first = key_text((*path, next(iter(node), 0) if isinstance(node, dict) else 0))
                raise CitationError(f"{key} holds several values; cite one, such as {first}")
            if node is None or (isinstance(node, float) and not math.isfinite(node)):
                raise self._no_value(path, node)
            tolerance = self[str(path[0])].precision.of(path[1:], node)
            self._values[path] = Value(path, key, node, tolerance)
        return self._values[path]

    def _no_value(self, path: KeyPath, node: float | None) -> CitationError:
        result = self[str(path[0])]
        gap = "empty" if result.is_csv else "null"
        found = gap if node is None else "NaN" if node != node else "infinite"
        maker = "the lab" if "script" in result.meta else result.label
        return CitationError(f"{key_text(path)} is {found}; mend {maker} or cite another value")

    def _no_key(self, node: Any, step: Step, above: KeyPath) -> CitationError:
        if isinstance(node, dict):
            known = ", ".join(islice((key for key in node if key != "_meta"), 8))
            advice = self._nearest(str(step), node, above) or f"{key_text(above)} holds {known}"
            if above[1:] and isinstance(above[-1], int) and isinstance(step, str):
                rows = key_text(above[:-1])
                if self.rows(above[:-1]).having((((step,), None),)):
                    advice = f"the rows that have it are {rows}[{key_text((step,))}]"
        elif isinstance(node, list):
            advice = f"{key_text(above)} is a list of {len(node)}, numbered from [0]"
        else:
            advice = f"{key_text(above)} is a single value"
        return CitationError(f"there is no {key_text((*above, step))}; {advice}")

    def _nearest(self, name: str, known: dict[str, Any], above: KeyPath) -> str:
        if above not in self._suggestions:
            self._suggestions[above] = Suggestions(known)
        near = self._suggestions[above].nearest(name)
        return "" if near is None else f"did you mean {key_text((*above, near))}?"
