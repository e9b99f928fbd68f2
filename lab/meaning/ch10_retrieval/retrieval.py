"""Which piece of GitHub's policies does each way of searching return for each question?

The documents and the model-written questions stay fixed, and the runs differ in how the documents
are cut and in what scores the pieces. The lab `retrieval_scores` sums the runs up.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from lab.kit.datasets import policies
from lab.kit.retrieval.documents import Document
from lab.kit.retrieval.embedding import Embedder, Reranker
from lab.kit.retrieval.pieces import cut
from lab.kit.retrieval.ranking import best_first, first_hit
from lab.meaning.ch10_retrieval.keywords import bm25_scores
from lab.meaning.ch10_retrieval.known_answers import Answer, hits, read_questions
from shelf import Lab

# For each run, how it cuts the documents and what scores the pieces.
RUNS = {
    "windows": ("windows", "embedder"),
    "bare_sections": ("bare_sections", "embedder"),
    "sections": ("sections", "embedder"),
    "section_windows": ("section_windows", "embedder"),
    "second_embedder": ("sections", "second_embedder"),
    "no_prefixes": ("sections", "no_prefixes"),
    "bm25": ("sections", "bm25"),
    "reranked": ("sections", "reranker"),
}
SHORTLIST_BY = "second_embedder"
SHORTLIST = 20
SCORES_KEPT = 3
PROBE_PASSAGES = ["You must be age 13 or older.", "We do not offer telephone support."]

# Float32 sums in another order move a cosine by about 1e-6 and a reranker's logit by about 1e-5.
# That can swap two neighbours in a ranking, which moves a rank by one.
PRECISION = {"runs.*.questions": 1e-4, "runs.*.questions[*].rank": 1, "probe": 1e-4}

FINDINGS = """
Each run put {len(runs.windows.questions)} questions. The first question's answer came at rank
  {runs.windows.questions[0].rank} of {runs.windows.pieces:,d} windows,
  {runs.sections.questions[0].rank} of {runs.sections.pieces:,d} sections,
  and {runs.reranked.questions[0].rank} after reranking.
"""

Texts = tuple[str, ...]


class Ranked(NamedTuple):
    """One row a question: each piece's score, and the pieces' numbers from best to worst."""

    scores: np.ndarray
    orders: np.ndarray
    about: dict[str, Any]


def by_keywords(questions: Texts, texts: Texts) -> Ranked:
    scores = bm25_scores(questions, texts)
    return Ranked(scores, best_first(scores), {"name": "BM25"})


@cache
def by_cosine(role: str, questions: Texts, texts: Texts, prefixes: bool = True) -> Ranked:
    embedder = Embedder(role, prefixes=prefixes)
    scores = embedder.queries(questions) @ embedder.passages(texts).T
    about = {
        "name": embedder.name,
        "query_prefix": embedder.query_prefix,
        "passage_prefix": embedder.passage_prefix,
        "max_tokens": embedder.max_tokens,
        "too_long": sum(n > embedder.max_tokens for n in embedder.passage_tokens(texts)),
    }
    return Ranked(scores, best_first(scores), about)


def by_reranking(questions: Texts, texts: Texts) -> Ranked:
    """Sort each question's shortlist again. What missed the shortlist keeps its place below."""
    first_pass = by_cosine(SHORTLIST_BY, questions, texts)
    scores, orders = first_pass.scores.copy(), first_pass.orders.copy()
    reranker, too_long = Reranker(), 0
    for question, row, order in zip(questions, scores, orders, strict=True):
        shortlist = order[:SHORTLIST].copy()
        passages = [texts[index] for index in shortlist]
        row[shortlist] = reranker.scores(question, passages)
        order[:SHORTLIST] = shortlist[best_first(row[shortlist])]
        too_long += sum(n > reranker.max_tokens for n in reranker.pair_tokens(question, passages))
    about = {
        "name": reranker.name,
        "max_tokens": reranker.max_tokens,
        "shortlist": SHORTLIST,
        "too_long": too_long,
        "pairs": SHORTLIST * len(questions),
    }
    return Ranked(scores, orders, about)


SCORERS: dict[str, Callable[[Texts, Texts], Ranked]] = {
    "bm25": by_keywords,
    "embedder": partial(by_cosine, "embedder"),
    "second_embedder": partial(by_cosine, "second_embedder"),
    "no_prefixes": partial(by_cosine, "second_embedder", prefixes=False),
    "reranker": by_reranking,
}


def search(
    documents: list[Document], questions: dict[str, list[Answer]], run: str
) -> dict[str, Any]:
    """Cut, score and rank. Note the piece that came first, and the rank of the first hit."""
    how, scorer = RUNS[run]
    pieces = cut(documents, how)
    scores, orders, about = SCORERS[scorer](tuple(questions), tuple(p.text for p in pieces))
    found = [
        {
            "rank": first_hit(order.tolist(), hits(pieces, answers)),
            "first": order[0],
            "scores": np.round(row[order[:SCORES_KEPT]].astype(float), 6),
        }
        for row, order, answers in zip(scores, orders, questions.values(), strict=True)
    ]
    return about | {"cut": how, "pieces": len(pieces), "questions": found}


def measure(lab: Lab) -> dict[str, Any]:
    documents = policies.load(lab.input("policy_files.txt"))
    questions = read_questions(lab.input("policy_questions.csv"))
    found = lab.each("searching", RUNS, partial(search, documents, questions))
    return {"runs": dict(zip(RUNS, found, strict=True))}


def probe(lab: Lab) -> dict[str, Any]:
    question = next(iter(read_questions(lab.input("policy_questions.csv"))))
    return {
        "cosines": by_cosine("embedder", (question,), tuple(PROBE_PASSAGES)).scores,
        "reranker": Reranker().scores(question, PROBE_PASSAGES),
    }


if __name__ == "__main__":
    Lab.main(measure, probe)
