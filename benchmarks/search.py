"""Time `lab.search` beside plain `SentenceTransformer.encode`, on ten files and on a thousand.

Run as `python -m benchmarks.search`. Each file holds one short section of GitHub's policies, under
a heading of its own. Both sides get one loaded model and the same pieces; ours also pays for its
cache and for reading and cutting the files. It exits with 1 if the two disagree.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch

from lab.kit.datasets import policies
from lab.kit.retrieval.embedding import Embedder
from lab.kit.retrieval.embedding_cache import embed_with_cache
from lab.kit.retrieval.folders import read_folder
from lab.kit.retrieval.pieces import WINDOW_WORDS, Piece, cut
from lab.kit.roster import PROJECT
from lab.search import CUT

QUESTION = "How long do I have to challenge a ban?"
TOLERANCE = 1e-4


def write_notes(folder: Path, sections: list[Piece], count: int) -> None:
    """Numbered headings make every piece distinct, so the cache saves nothing on a first run."""
    folder.mkdir()
    for number, section in enumerate(islice(cycle(sections), count)):
        text = f"# Note {number}\n\n{section.body}\n"
        (folder / f"{number:04}.md").write_text(text, encoding="utf-8")


def texts_in(folder: Path) -> list[str]:
    return [piece.text for piece in cut(read_folder(folder)[0], CUT)]


def ours(embedder: Embedder, folder: Path, cache: Path) -> np.ndarray:
    vectors = embed_with_cache(embedder, texts_in(folder), cache).vectors
    return vectors @ embedder.queries([QUESTION])[0]


def plain(embedder: Embedder, texts: list[str]) -> np.ndarray:
    encode = partial(embedder.model.encode, normalize_embeddings=True)
    passages = encode([embedder.passage_prefix + text for text in texts])
    return passages @ encode(embedder.query_prefix + QUESTION)


def compare(embedder: Embedder, folder: Path, repeats: int) -> bool:
    texts, cache = texts_in(folder), folder.with_suffix(".sqlite")
    ways: dict[str, Callable[[], np.ndarray]] = {
        "plain encode": partial(plain, embedder, texts),
        "first question": partial(ours, embedder, folder, cache),
        "second question": partial(ours, embedder, folder, cache),
    }
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    cosines = []
    for _ in range(repeats):
        cache.unlink(missing_ok=True)
        for name, way in ways.items():
            started = time.perf_counter()
            cosines.append(way())
            seconds[name].append(time.perf_counter() - started)
    difference = np.ptp(cosines, axis=0).max()
    print(f"{folder.name} files, {len(texts)} pieces; cosines differ by at most {difference:.0e}")
    for name, times in seconds.items():
        print(
            f"  {name:16}{statistics.median(times):8.3f} s  ({min(times):.3f} to {max(times):.3f})"
        )
    started = time.perf_counter()
    command = [sys.executable, "-m", "lab.search", str(folder), QUESTION, "--cache", str(cache)]
    subprocess.run(command, cwd=PROJECT.root, check=True, capture_output=True)
    print(f"  {'whole command':16}{time.perf_counter() - started:8.3f} s  (once, from the cache)")
    return bool(difference <= TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[10, 1000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    documents = policies.load(PROJECT.lab / "meaning/ch10_retrieval/inputs/policy_files.txt")
    sections = [s for s in cut(documents, "bare_sections") if s.end - s.start <= WINDOW_WORDS]
    embedder = Embedder()
    warm_up = [section.body for section in sections[:4]]
    plain(embedder, warm_up)
    embedder.passages(warm_up)
    print(f"{embedder.name} on {embedder.model.device}, {torch.get_num_threads()} threads")
    with tempfile.TemporaryDirectory() as scratch:
        agreed = []
        for count in options.files:
            write_notes(Path(scratch, str(count)), sections, count)
            agreed.append(compare(embedder, Path(scratch, str(count)), options.repeats))
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
