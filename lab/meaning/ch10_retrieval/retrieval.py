"""Which piece of GitHub's policies does each way of searching return for each question?

The documents and the model-written questions stay fixed, and the runs differ in how the documents
are cut and in what scores the pieces. Nothing is summed up here: `retrieval_scores` does that.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from lab.kit.datasets import policies
from lab.kit.retrieval.embedding import Embedder, Reranker
from lab.kit.retrieval.pieces import Piece, cut
from lab.kit.retrieval.ranking import best_first, first_hit
from lab.meaning.ch10_retrieval.keywords import bm25_scores
from lab.meaning.ch10_retrieval.known_answers import hits, read_questions
from shelf import Lab

# Each run's name, how it cuts the documents, and what scores the pieces.
RUNS = [
    ("windows", "windows", "embedder"),
    ("bare_sections", "bare_sections", "embedder"),
    ("sections", "sections", "embedder"),
    ("section_windows", "section_windows", "embedder"),
    ("second_embedder", "sections", "second_embedder"),
    ("no_prefixes", "sections", "second_embedder without prefixes"),
    ("bm25", "sections", "bm25"),
    ("reranked", "sections", "reranker"),
]
SHORTLIST_BY = "second_embedder"
SHORTLIST = 20
KEPT = 3
PROBE_PASSAGES = ["You must be age 13 or older.", "We do not offer telephone support."]

# Float32 sums in another order move a cosine by about 1e-6 and a reranker's logit by about 1e-5.
# That can swap two neighbours in a ranking, which moves a rank by one.
PRECISION = {"runs.*.questions": 1e-4, "runs.*.questions[*].rank": 1, "probe": 1e-4}
VARIES = ["runs.*.questions[*].best"]


@cache
def score(scorer: str, questions: tuple[str, ...], texts: tuple[str, ...]) -> tuple[Any, Any]:
    """Every question's score for every piece, and what there is to say about the scorer."""
    if scorer == "bm25":
        return bm25_scores(questions, texts), {"name": "BM25"}
    role, *without_prefixes = scorer.split()
    embedder = Embedder(role, prefixes=not without_prefixes)
    return embedder.queries(questions) @ embedder.passages(texts).T, {
        "name": embedder.name,
        "query_prefix": embedder.query_prefix,
        "passage_prefix": embedder.passage_prefix,
        "max_tokens": embedder.max_tokens,
        "too_long": sum(n > embedder.max_tokens for n in embedder.passage_tokens(texts)),
    }


def rerank(questions: tuple[str, ...], texts: tuple[str, ...]) -> tuple[Any, Any, Any]:
    """Sort each question's shortlist again. What missed the shortlist keeps its place below."""
    scores = score(SHORTLIST_BY, questions, texts)[0].copy()
    orders = best_first(scores)
    reranker, too_long = Reranker(), 0
    for question, row, order in zip(questions, scores, orders, strict=True):
        shortlist = order[:SHORTLIST].copy()
        passages = [texts[index] for index in shortlist]
        row[shortlist] = reranker.scores(question, passages)
        order[:SHORTLIST] = shortlist[best_first(row[shortlist])]
        too_long += sum(n > reranker.max_tokens for n in reranker.pair_tokens(question, passages))
    about = {"name": reranker.name, "max_tokens": reranker.max_tokens, "shortlist": SHORTLIST}
    return scores, orders, about | {"too_long": too_long, "pairs": SHORTLIST * len(questions)}


def search(documents: list[Any], questions: dict[str, Any], run: tuple[str, ...]) -> dict[str, Any]:
    _, how, scorer = run
    pieces: list[Piece] = cut(documents, how)
    asked, texts = tuple(questions), tuple(piece.text for piece in pieces)
    if scorer == "reranker":
        scores, orders, about = rerank(asked, texts)
    else:
        scores, about = score(scorer, asked, texts)
        orders = best_first(scores)
    found = [
        {
            "rank": first_hit(order.tolist(), hits(pieces, answers)),
            "best": order[:KEPT],
            "scores": np.round(row[order[:KEPT]].astype(float), 6),
        }
        for row, order, answers in zip(scores, orders, questions.values(), strict=True)
    ]
    return about | {"cut": how, "pieces": len(pieces), "questions": found}


def measure(lab: Lab) -> dict[str, Any]:
    documents = policies.load(lab.input("policy_files.txt"))
    questions = read_questions(lab.input("policy_questions.csv"))
    found = lab.each("searching", RUNS, partial(search, documents, questions))
    return {"runs": {name: run for (name, _, _), run in zip(RUNS, found, strict=True)}}


def probe(lab: Lab) -> dict[str, Any]:
    question = next(iter(read_questions(lab.input("policy_questions.csv"))))
    return {
        "cosines": score("embedder", (question,), tuple(PROBE_PASSAGES))[0],
        "reranker": Reranker().scores(question, PROBE_PASSAGES),
    }


if __name__ == "__main__":
    Lab.main(measure, probe)
