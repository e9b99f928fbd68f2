"""Does our search code reach the published scores on a public benchmark?

Each of SciFact's test claims is a query against all of its abstracts. BM25 and both embedders rank
them, and the first ten of each ranking are kept and marked by nDCG.
"""

from functools import partial
from statistics import mean
from typing import Any

import numpy as np

from lab.kit.datasets import scifact
from lab.kit.retrieval.embedding import Embedder
from lab.kit.retrieval.ranking import best_first, ndcg
from lab.meaning.ch10_retrieval.keywords import bm25_scores
from shelf import Lab

EMBEDDERS = ["embedder", "second_embedder"]
DEPTH = 10
ABSTRACTS_PER_CHECKPOINT = 250
PROBE_CLAIMS = ["Aspirin inhibits platelet aggregation.", "Bees can tell colours apart."]
PROBE_ABSTRACTS = [
    "Low doses of aspirin stop platelets from clumping, and so inhibit clotting.",
    "Honeybees trained on blue cards chose them over grey cards of every shade.",
]

# Float32 sums in another order move a cosine by about 1e-6, which can swap two neighbours in a
# ranking. The costliest swap, of ranks 1 and 2, moves a mean over 300 claims by 0.37 / 300.
PRECISION = {"systems.*.ndcg": 0.0013, "probe": 1e-4}
VARIES = ["systems.*.rankings"]


def best_of_page(embedder: Embedder, queries: np.ndarray, page: list[str]) -> dict[str, Any]:
    """Each query's best on one page of abstracts. Its best overall must be among those."""
    cosines = queries @ embedder.passages(page).T
    rows = best_first(cosines)[:, :DEPTH]
    return {"rows": rows, "cosines": np.take_along_axis(cosines, rows, axis=1)}


def search(lab: Lab, embedder: Embedder, claims: list[str], texts: list[str]) -> np.ndarray:
    starts = range(0, len(texts), ABSTRACTS_PER_CHECKPOINT)
    pages = [texts[start : start + ABSTRACTS_PER_CHECKPOINT] for start in starts]
    best = lab.each(embedder.name, pages, partial(best_of_page, embedder, embedder.queries(claims)))
    rows = np.hstack([start + np.array(b["rows"]) for start, b in zip(starts, best, strict=True)])
    cosines = np.hstack([page["cosines"] for page in best])
    return np.take_along_axis(rows, best_first(cosines), axis=1)


def mark(order: np.ndarray, ids: list[str], claims: list[scifact.Claim]) -> dict[str, Any]:
    rankings = [[ids[row] for row in rows[:DEPTH]] for rows in order]
    marked = zip(rankings, claims, strict=True)
    return {
        "ndcg": mean(ndcg(ranking, claim.relevant, DEPTH) for ranking, claim in marked),
        "rankings": [" ".join(ranking) for ranking in rankings],
    }


def measure(lab: Lab) -> dict[str, Any]:
    abstracts, claims = scifact.abstracts(), scifact.claims()
    ids, texts = list(abstracts), list(abstracts.values())
    queries = [claim.text for claim in claims]

    by_words = best_first(bm25_scores(queries, texts))
    systems = {"bm25": {"name": "BM25"} | mark(by_words, ids, claims)}
    for role in EMBEDDERS:
        embedder = Embedder(role)
        systems[role] = {
            "name": embedder.name,
            "max_tokens": embedder.max_tokens,
            "too_long": sum(n > embedder.max_tokens for n in embedder.passage_tokens(texts)),
        } | mark(search(lab, embedder, queries, texts), ids, claims)
    return {
        "abstracts": len(abstracts),
        "claims": len(claims),
        "systems": systems,
        "relevant": [" ".join(claim.relevant) for claim in claims],
    }


def probe(lab: Lab) -> dict[str, Any]:
    embedder = Embedder()
    return {
        "cosines": embedder.queries(PROBE_CLAIMS) @ embedder.passages(PROBE_ABSTRACTS).T,
        "bm25": bm25_scores(PROBE_CLAIMS, PROBE_ABSTRACTS),
    }


if __name__ == "__main__":
    Lab.main(measure, probe)
