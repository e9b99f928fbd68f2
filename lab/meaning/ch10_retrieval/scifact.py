"""Does our search code reach the published scores on a public benchmark?

Each of SciFact's test claims is a query against all of its abstracts. BM25 and both embedders rank
them, and each ranking is marked by nDCG, from where it put the abstracts that bear on the claim.
"""

from itertools import batched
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
PRECISION = {"systems.*.ndcg": 0.0013, "systems.*.ranks[*][*]": 1, "probe": 1e-4}

FINDINGS = """
nDCG at ten, for {claims} claims against {abstracts:,d} abstracts:
  {systems.bm25.name}: {systems.bm25.ndcg:.3f}
  {systems.embedder.name}: {systems.embedder.ndcg:.3f}
  {systems.second_embedder.name}: {systems.second_embedder.ndcg:.3f}
"""


def cosines(lab: Lab, embedder: Embedder, claims: list[str], texts: list[str]) -> np.ndarray:
    """One row a claim and one column an abstract."""
    queries = embedder.queries(claims)
    pages = map(list, batched(texts, ABSTRACTS_PER_CHECKPOINT))
    columns = lab.each(embedder.name, pages, lambda page: queries @ embedder.passages(page).T)
    return np.hstack(columns)


def mark(scores: np.ndarray, ids: list[str], claims: list[scifact.Claim]) -> dict[str, Any]:
    """Where each claim's relevant abstracts came. All ranks past the tenth count as eleventh."""
    ranks = []
    for order, claim in zip(best_first(scores), claims, strict=True):
        rank_of = {ids[column]: rank for rank, column in enumerate(order[:DEPTH], start=1)}
        ranks.append([rank_of.get(abstract, DEPTH + 1) for abstract in claim.relevant])
    return {"ndcg": mean(ndcg(found, DEPTH) for found in ranks), "ranks": ranks}


def measure(lab: Lab) -> dict[str, Any]:
    abstracts, claims = scifact.abstracts(), scifact.claims()
    ids, texts = list(abstracts), list(abstracts.values())
    queries = [claim.text for claim in claims]

    systems = {"bm25": {"name": "BM25"} | mark(bm25_scores(queries, texts), ids, claims)}
    for role in EMBEDDERS:
        embedder = Embedder(role)
        systems[role] = {
            "name": embedder.name,
            "max_tokens": embedder.max_tokens,
            "too_long": sum(n > embedder.max_tokens for n in embedder.passage_tokens(texts)),
        } | mark(cosines(lab, embedder, queries, texts), ids, claims)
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
