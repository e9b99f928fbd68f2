# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["gensim==4.4.0"]
# ///
"""gensim's own answers to the questions in a folder."""

import json
import sys
from pathlib import Path

from gensim.models import Word2Vec

folder = Path(sys.argv[1])
asked = json.loads((folder / "asked.json").read_bytes())
table = Word2Vec(asked["texts"], vector_size=8, sg=1, seed=3, min_count=2, workers=1).wv
answers = {
    "rows": {word: table[word].tolist() for word in table.index_to_key},
    "neighbours": [table.most_similar(plus, minus, topn=5) for plus, minus in asked["queries"]],
    "rivals": {
        word: {"cosine": float(table.similarity("nmt", word)), "rank": table.rank("nmt", word)}
        for word in ("smt", "ner")
    },
    "all_cosines": table.most_similar("nmt", topn=None).tolist(),
    "unit": table.get_vector("nmt", norm=True).tolist(),
    "pooled": [table.get_mean_vector(t, pre_normalize=False).tolist() for t in asked["texts"]],
}
(folder / "answers.json").write_text(json.dumps(answers), encoding="utf-8")
