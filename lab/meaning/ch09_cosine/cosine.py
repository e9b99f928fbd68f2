"""Does a high cosine mean that two sentences say the same thing?

Six sentences are compared with each other and with a question. Then each of a list of model-written
sentences is changed in one way at a time, to see which changes move its vector.
"""

import csv
import re
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from lab.kit.retrieval.embedding import Embedder
from lab.kit.retrieval.geometry import cosine
from lab.kit.stats.statistics import bootstrap, differences, mcnemar
from shelf import Lab

EMBEDDERS = ["embedder", "second_embedder"]
SENTENCES = {
    "original": "The cat sat on the mat.",
    "paraphrase": "A kitten rested upon a rug.",
    "negation": "The cat did not sit on the mat.",
    "swap": "The mat sat on the cat.",
    "same topic": "Dogs love chasing balls.",
    "unrelated": "Interest rates rose again last quarter.",
}
QUESTION = "Where was the pet lying?"
# In each pair the first change keeps the meaning and the second reverses it.
CONTRASTS = [("paraphrase", "not"), ("really", "not"), ("synonym", "antonym")]

# Float32 sums in another order move a cosine by about 1e-6.
PRECISION = {"models": 1e-4, "word_cosines": 1e-9, "probe": 1e-4}

FINDINGS = """
Mean cosine with the original sentence, by {models.embedder.name}:
  a synonym put in: {models.embedder.changes.synonym.mean:.2f}
  its opposite put in: {models.embedder.changes.antonym.mean:.2f}
  a paraphrase that shares no word: {models.embedder.changes.paraphrase.mean:.2f}
  an unrelated sentence: {models.embedder.unrelated.mean:.2f}
"""


def word_cosine(first: str, second: str) -> float:
    """The cosine between two vectors that count each word."""
    counts = [Counter(re.findall(r"[a-z']+", text.lower())) for text in (first, second)]
    words = sorted(counts[0] | counts[1])
    return cosine([counts[0][word] for word in words], [counts[1][word] for word in words])


def variants(row: dict[str, str]) -> dict[str, str]:
    fillings = {"original": row["word"], "synonym": row["synonym"], "antonym": row["antonym"]}
    fillings |= {added: f"{added} {row['word']}" for added in ("really", "not")}
    filled = {kind: row["frame"].replace("_", words) for kind, words in fillings.items()}
    if word_cosine(filled["original"], row["paraphrase"]) > 0:
        raise ValueError(f"{row['paraphrase']!r} must share no word with {filled['original']!r}")
    return filled | {"paraphrase": row["paraphrase"]}


def compare_six(embedder: Embedder) -> dict[str, Any]:
    # Sentences compared as equals all take the query's prefix, as the e5 model card asks.
    vectors = embedder.queries([*SENTENCES.values(), QUESTION])
    return {"cosines": [[cosine(u, v) for v in vectors] for u in vectors]}


def summary(values: list[float]) -> dict[str, Any]:
    return {"values": values, "mean": np.mean(values)} | bootstrap(values)._asdict()


def contrast(keeps: list[float], reverses: list[float]) -> dict[str, Any]:
    gaps = differences(keeps, reverses)
    closer, further = int((gaps > 0).sum()), int((gaps < 0).sum())
    counts = {"keeps_closer": closer, "reverses_closer": further, "p": mcnemar(closer, further)}
    return summary(list(gaps)) | counts


def change_one_thing(embedder: Embedder, rows: list[dict[str, str]]) -> dict[str, Any]:
    vectors = {kind: embedder.queries([row[kind] for row in rows]) for kind in rows[0]}
    originals = vectors.pop("original")
    cosines = {kind: list(map(cosine, originals, changed)) for kind, changed in vectors.items()}
    strangers = [cosine(u, v) for u, v in combinations(originals, 2)]
    return {
        "changes": {kind: summary(values) for kind, values in cosines.items()},
        "contrasts": {a: contrast(cosines[a], cosines[b]) for a, b in CONTRASTS},
        # These pairs share sentences, so they are not independent and get no interval.
        "unrelated": {"values": strangers, "mean": np.mean(strangers)},
    }


def measure(lab: Lab) -> dict[str, Any]:
    with lab.input("sentence_variants.csv").open(encoding="utf-8", newline="") as file:
        rows = [variants(row) for row in csv.DictReader(file)]
    texts = SENTENCES | {"question": QUESTION}
    models = {}
    for role in EMBEDDERS:
        embedder = Embedder(role)
        models[role] = compare_six(embedder) | change_one_thing(embedder, rows)
        models[role]["name"] = embedder.name
    return {
        "sentences": [{"kind": kind, "text": text} for kind, text in texts.items()],
        "word_cosines": [word_cosine(SENTENCES["original"], text) for text in texts.values()],
        "variants": rows,
        "models": models,
    }


def probe(lab: Lab) -> dict[str, Any]:
    return compare_six(Embedder())


if __name__ == "__main__":
    Lab.main(measure, probe)
