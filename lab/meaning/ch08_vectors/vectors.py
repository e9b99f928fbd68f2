"""How does a sentence become one vector, and what does a flat picture of such vectors lose?

One sentence is pooled by hand, with and without the mistake of counting padding. Then model-written
sentences on four topics are projected onto a plane, and their distances compared before and after.
"""

import csv
from itertools import combinations
from typing import Any

import numpy as np

from lab.kit.retrieval.embedding import Embedder
from lab.kit.retrieval.geometry import distance, length, mean_pool, principal_components, unit
from shelf import Lab

SENTENCE = "The cat sat on the mat."
# Sharing a batch with this one, the sentence is padded to its length.
LONG_SENTENCE = (
    "After a long debate that ran late into the night, the committee agreed to repair the old "
    "bridge, widen the road beside the school and plant a row of trees along the river."
)
SHOWN = 3

# Float32 sums in another order move a coordinate by about 1e-6, and a projection a little more.
PRECISION = {"pooling": 1e-4, "map": 1e-4}

FINDINGS = """
Pooled by hand, the sentence's vector is {pooling.with_mask:.2g} from the library's.
Counting the padding puts it {pooling.without_mask:.2f} away.
A flat map of {len(map.sentences)} sentences holds {sum(map.shares[0:2]):.0%} of their spread.
On it, {map.same_neighbour} of them keep their nearest neighbour.
"""


def token_vectors(embedder: Embedder, batch: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The first sentence's row for each token, and its mask, which is 0 for padding."""
    output = embedder.model.encode(batch, output_value=None)[0]
    return output["token_embeddings"].cpu().numpy(), output["attention_mask"].cpu().numpy()


def pool(embedder: Embedder) -> dict[str, Any]:
    rows, mask = token_vectors(embedder, [SENTENCE])
    tokens = embedder.model.tokenizer.tokenize(SENTENCE, add_special_tokens=True)
    pooled = mean_pool(rows, mask)
    library = embedder.model.encode(SENTENCE, normalize_embeddings=True)
    padded, padded_mask = token_vectors(embedder, [SENTENCE, LONG_SENTENCE])
    return {
        "sentence": SENTENCE,
        "tokens": [{"token": t, "start": r[:SHOWN]} for t, r in zip(tokens, rows, strict=True)],
        "pooled_start": pooled[:SHOWN],
        "sum_of_squares": (pooled**2).sum(),
        "length": length(pooled),
        "vector": unit(pooled),
        "from_library": distance(unit(pooled), library),
        "padded_rows": len(padded),
        "with_mask": distance(unit(mean_pool(padded, padded_mask)), library),
        "without_mask": distance(unit(padded.mean(axis=0)), library),
    }


def distances(points: np.ndarray) -> np.ndarray:
    """All pairs. A point is put infinitely far from itself, so as not to be its own neighbour."""
    table = np.array([[distance(u, v) for v in points] for u in points])
    np.fill_diagonal(table, np.inf)
    return table


def draw_map(embedder: Embedder, rows: list[dict[str, str]]) -> dict[str, Any]:
    vectors = embedder.queries([row["sentence"] for row in rows])
    places, shares = principal_components(vectors)
    true, flat = distances(vectors), distances(places[:, :2])
    nearest, nearest_flat = true.argmin(axis=1), flat.argmin(axis=1)
    pairs: list[dict[str, Any]] = [
        {"first": rows[i]["sentence"], "second": rows[j]["sentence"]}
        | {"rows": [i, j], "same_topic": rows[i]["topic"] == rows[j]["topic"]}
        | {"true": true[i, j], "flat": flat[i, j]}
        for i, j in combinations(range(len(rows)), 2)
    ]
    sentences = [
        row | {"start": vectors[i, :SHOWN], "place": places[i, :2]} for i, row in enumerate(rows)
    ]
    topics = np.array([row["topic"] for row in rows])
    return {
        "sentences": sentences,
        "shares": shares[: len(rows) - 1],
        "same_neighbour": (nearest == nearest_flat).sum(),
        "neighbour_on_topic": (topics[nearest] == topics).sum(),
        "flat_neighbour_on_topic": (topics[nearest_flat] == topics).sum(),
        "first_pair": pairs[0] | {"sum_of_squares": ((vectors[0] - vectors[1]) ** 2).sum()},
        "most_squashed": max(pairs, key=lambda pair: pair["true"] - pair["flat"]),
        "same_topic": {k: [p[k] for p in pairs if p["same_topic"]] for k in ("true", "flat")},
        "other_topic": {k: [p[k] for p in pairs if not p["same_topic"]] for k in ("true", "flat")},
    }


def measure(lab: Lab) -> dict[str, Any]:
    embedder = Embedder()
    with lab.input("topic_sentences.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {"pooling": pool(embedder), "map": draw_map(embedder, rows)}


if __name__ == "__main__":
    Lab.main(measure)
