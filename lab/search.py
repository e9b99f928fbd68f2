"""Search your own Markdown and text files by meaning: python -m lab.search FOLDER "question".

The files are cut at their headings, long sections are cut again into windows, and the pieces are
ranked by cosine. This is the run that `retrieval` calls section_windows.
"""

import argparse
import io
import sqlite3
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pooch

from lab.kit.retrieval.embedding_cache import embed_with_cache
from lab.kit.retrieval.folders import SUFFIXES, read_folder
from lab.kit.retrieval.pieces import Piece, cut
from lab.kit.retrieval.ranking import best_first
from shelf import Unavailable
from shelf.errors import ShelfError

CUT = "section_windows"
CACHE = pooch.os_cache("language-models-measured") / "embeddings.sqlite"


def best_pieces(pieces: list[Piece], cosines: np.ndarray, top: int) -> list[tuple[Piece, float]]:
    """The highest scores, passing over a window that shares words with one already chosen."""
    chosen: list[tuple[Piece, float]] = []
    for index in best_first(cosines):
        if not any(pieces[index].overlaps(piece) for piece, _ in chosen):
            chosen.append((pieces[index], float(cosines[index])))
        if len(chosen) == top:
            break
    return chosen


def describe(rank: int, piece: Piece, cosine: float) -> str:
    lines = [f"{rank}. {cosine:.3f}  {piece.document}:{piece.line}"]
    lines += [f"   [{piece.heading}]"] if piece.heading else []
    lines += textwrap.wrap(piece.body, 100, initial_indent="   ", subsequent_indent="   ")
    # A file's control characters would be commands to the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def search(options: argparse.Namespace, pieces: list[Piece]) -> None:
    # Importing torch takes seconds, so it waits until there is something to search.
    from lab.kit.retrieval.embedding import Embedder

    embedder = Embedder(options.embedder)
    embedded = embed_with_cache(embedder, [piece.text for piece in pieces], options.cache)
    files = len({piece.document for piece in pieces})
    tell(f"Files: {files:,}. Pieces: {len(pieces):,}. Newly embedded: {embedded.computed:,}.")
    limit = f"{embedder.name} reads only the first {embedder.max_tokens} tokens"
    if embedded.too_long:
        tell(f"Pieces cut short: {embedded.too_long:,} ({limit}).")
    if embedder.passage_tokens([options.question])[0] > embedder.max_tokens:
        tell(f"The question was cut short ({limit}).")
    cosines = embedded.vectors @ embedder.queries([options.question])[0]
    for rank, (piece, cosine) in enumerate(best_pieces(pieces, cosines, options.top), start=1):
        print(describe(rank, piece, cosine), end="\n\n")


def read_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m lab.search", description=__doc__.split(":")[0])
    parser.add_argument("folder", type=Path, help="a folder, searched at every depth, or one file")
    parser.add_argument("question", help="in quotes")
    parser.add_argument("--top", type=int, default=3, help="how many pieces to show (default 3)")
    parser.add_argument("--embedder", default="embedder", help="a role in lab/models.toml")
    parser.add_argument("--encoding", default="utf-8-sig", help="of the files (default UTF-8)")
    parser.add_argument("--cache", type=Path, default=CACHE, help="the file that keeps vectors")
    options = parser.parse_args(arguments)
    if not options.folder.exists():
        parser.error(f"there is no folder {options.folder}")
    if not options.question.strip():
        parser.error("the question is empty")
    if options.top < 1:
        parser.error("--top must be at least 1")
    try:
        "text".encode(options.encoding)
    except LookupError:
        parser.error(f"{options.encoding} is not a text encoding; try cp1252 or utf-16")
    return options


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    options = read_options(arguments)
    documents, problems = read_folder(options.folder, options.encoding)
    for problem in problems:
        tell(f"Not searched: {problem}")
    if not (pieces := cut(documents, CUT)):
        kinds = ", ".join(SUFFIXES)
        tell(
            f"Nothing to search: {options.folder} has no readable file ({kinds}) with words in it."
        )
        return 1
    try:
        search(options, pieces)
    except (Unavailable, ShelfError) as error:
        tell(str(error))
        return 1
    except sqlite3.Error as error:
        tell(f"{options.cache}: {error}. Name another file with --cache.")
        return 1
    return 0


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal can show every letter.
    sys.exit(main())
