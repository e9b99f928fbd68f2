# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["gensim==4.4.0"]
# ///
"""Word2vec's training step, which `word2vec.py` has uv run in an interpreter of its own.

gensim 4.4.0 has no wheel for Python 3.14 or 3.15, and its source compiles on neither. Once it has
a build for the project's Python, call `Word2Vec` from `word2vec.py`, delete this script, and put
gensim in the place of uv in `pyproject.toml`.

The one argument is a folder. It holds `request.json`, and gets `reply.json` and `vectors.npy`.
"""

import json
import sys
from pathlib import Path

import gensim
import numpy as np

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    request = json.loads((folder / "request.json").read_bytes())
    # With more than one worker the order of the updates, and so the result, changes every run.
    trained = gensim.models.Word2Vec(**request, workers=1).wv
    np.save(folder / "vectors.npy", trained.vectors)
    reply = {"words": trained.index_to_key, "version": gensim.__version__}
    (folder / "reply.json").write_text(json.dumps(reply), encoding="utf-8")
