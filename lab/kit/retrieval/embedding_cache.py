"""Passage vectors kept on disk by content, so that no text is embedded twice.

Only `lab.search` uses this. A lab never does, so that verifying a result really computes it again.
"""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track

if TYPE_CHECKING:
    from lab.kit.retrieval.embedding import Embedder

# Work is saved this often, so an interrupted first search loses little.
TEXTS_PER_SAVE = 256


class Embedded(NamedTuple):
    vectors: np.ndarray
    too_long: int  # Texts of which the model read only the start.
    computed: int  # Distinct texts that were not in the cache.


def embed_with_cache(embedder: "Embedder", texts: Sequence[str], path: Path) -> Embedded:
    model = _identity(embedder)
    keys = [hashlib.sha256(model + text.encode()).digest() for text in texts]
    # If the folder cannot be made, SQLite reports that it cannot open the file.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS passages (key PRIMARY KEY, tokens, vector)")
        select = "SELECT tokens, vector FROM passages WHERE key = ?"
        found = {key: store.execute(select, [key]).fetchone() for key in keys}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if not found[key]}
        # Sorting by length first keeps each save's batches as even as one big call's would be.
        waiting = sorted(missing, key=lambda key: len(missing[key]))
        console = Console(stderr=True)
        starts = range(0, len(waiting), TEXTS_PER_SAVE)
        quiet = not (waiting and console.is_terminal)
        for start in track(starts, "Embedding", console=console, transient=True, disable=quiet):
            batch = waiting[start : start + TEXTS_PER_SAVE]
            new = [missing[key] for key in batch]
            vectors = map(np.ndarray.tobytes, embedder.passages(new))
            rows = list(zip(batch, embedder.passage_tokens(new), vectors, strict=True))
            with store:
                store.executemany("INSERT OR REPLACE INTO passages VALUES (?, ?, ?)", rows)
            found |= {key: (tokens, vector) for key, tokens, vector in rows}
    return Embedded(
        vectors=np.array([np.frombuffer(found[key][1], dtype=np.float32) for key in keys]),
        too_long=sum(found[key][0] > embedder.max_tokens for key in keys),
        computed=len(missing),
    )


def _identity(embedder: "Embedder") -> bytes:
    """Changes with the model's revision, with an edit to its files, and with its prefix."""
    files = sorted(file for file in embedder.folder.rglob("*") if file.is_file())
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr([stamps, embedder.passage_prefix]).encode()).digest()
