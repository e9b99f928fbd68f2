"""Training one vector a token, with gensim."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import uv

from lab.workshop.ch18_word_vectors.vector_table import VectorTable
from shelf import Unavailable
from shelf.recording.provenance import note

METHODS = ("cbow", "skipgram")
SCRIPT = Path(__file__).with_name("word2vec_in_gensim.py")


def train_vectors(
    texts: Sequence[Sequence[str]], method: str, width: int, seed: int, **settings: int
) -> VectorTable:
    """`settings` are gensim's own: `window`, `min_count` and `epochs`."""
    if method not in METHODS:
        raise ValueError(f"there is no method {method!r}; there are: {', '.join(METHODS)}")
    skip_gram = int(method == "skipgram")
    request = {"sentences": texts, "vector_size": width, "sg": skip_gram, "seed": seed} | settings
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
        run_script(SCRIPT, folder)
        reply = json.loads((folder / "reply.json").read_bytes())
        note("packages", "gensim", reply["version"])
        return VectorTable(reply["words"], np.load(folder / "vectors.npy"))


def run_script(script: Path, folder: Path) -> None:
    """Run a script on a folder, with the Python and the libraries that its header asks for."""
    # PYTHONPATH and its like describe our own interpreter, and would mislead the other one.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}

    def fault_of(*arguments: str) -> str | None:
        command = [uv.find_uv_bin(), "--quiet", *arguments]
        ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        return ended.stderr.decode(errors="replace").strip() if ended.returncode else None

    if (fault := fault_of("sync", "--script", str(script))) is not None:
        raise Unavailable(f"uv cannot install what the header of {script.name} asks for: {fault}")
    if (fault := fault_of("run", "--script", str(script), str(folder))) is not None:
        raise RuntimeError(f"{script.name} failed: {fault}")
