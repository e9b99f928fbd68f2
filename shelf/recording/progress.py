"""The finished pieces of a long lab, saved so that a killed run can resume."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from shelf.errors import ShelfError
from shelf.recording import provenance
from shelf.recording.watch import Watch
from shelf.store.basis import Input, Present
from shelf.store.code.reach import Reach
from shelf.store.digests import digest_values


class Progress:
    """One JSON line a piece, with what was noted since the line before.

    A piece may rest on anything noted up to it, so the first that no longer holds ends the file.
    """

    def __init__(self, path: Path, watch: Watch, present: Present, setting: Any) -> None:
        """`setting` is whatever else must be the same for any piece to be used again."""
        self.path, self._watch, self._present = path, watch, present
        self._heading = digest_values(setting)
        self._pieces: list[dict[str, Any]] = []
        self._positions: dict[str, int] = {}
        self._restored = self._sound_bytes = 0
        self._reach = Reach(watch.sources)
        if path.exists():
            self._read()

    def _read(self) -> None:
        # A kill can leave half a line, and the next piece must not be joined to it.
        with self.path.open("rb") as file, suppress(ValueError, ShelfError):
            for line in file:
                piece = json.loads(line)
                if not line.endswith(b"\n") or not self._holds(piece):
                    return
                self._positions[piece["key"]] = len(self._pieces)
                self._pieces.append(piece)
                self._sound_bytes += len(line)

    def _holds(self, piece: dict[str, Any]) -> bool:
        if piece.get("setting") != self._heading:
            return False
        for label, name, digest in piece["code"]:
            if module := self._watch.sources.get(label):
                self._reach.add(module, name)
            if (label, name) not in self._reach.reached or self._reach.digest(
                label, name
            ) != digest:
                return False
        inputs = {kind: entries for kind, entries in piece["notes"].items() if kind in Input}
        return not any(self._present.changed_inputs({"inputs": inputs}))

    def resume(self, key: str) -> dict[str, Any] | None:
        """A saved piece, with all that it rested on noted as though it had just been worked out."""
        if key not in self._positions:
            return None
        position = self._positions[key]
        for piece in self._pieces[self._restored : position + 1]:
            provenance.restore(piece["notes"])
            for label, name, _ in piece["code"]:
                self._watch.reach.add(self._reach.modules[label], name)
        self._restored = max(self._restored, position + 1)
        return self._pieces[position]

    def save(self, key: str, value: Any, seconds: float) -> None:
        code = [[*name, self._watch.reach.digest(*name)] for name in self._watch.settle()]
        piece = {"setting": self._heading, "key": key, "value": value, "seconds": seconds}
        line = json.dumps(piece | {"code": code, "notes": provenance.unsaved}).encode() + b"\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            os.ftruncate(file.fileno(), self._sound_bytes)
            file.write(line)
        self._sound_bytes += len(line)
        provenance.unsaved.clear()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
