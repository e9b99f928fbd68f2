import math
import random
from statistics import mean

import numpy as np
import pytest
import pytrec_eval

from lab.kit.datasets.scifact import Claim
from lab.kit.retrieval.ranking import best_first, first_hit, ndcg, reciprocal_rank
from lab.meaning.ch10_retrieval import scifact
from lab.meaning.ch10_retrieval.keywords import bm25_scores, keywords


def trec_eval(rankings, relevant, measure):
    """Each query's score according to NIST's trec_eval."""
    judged = {str(i): dict.fromkeys(right, 1) for i, right in enumerate(relevant)}
    run = {str(i): {d: -float(r) for r, d in enumerate(found)} for i, found in enumerate(rankings)}
    scores = pytrec_eval.RelevanceEvaluator(judged, {measure}).evaluate(run)
    return [scores[str(i)][measure] for i in range(len(rankings))]


def test_metrics_agree_with_trec_eval():
    generator = random.Random(0)
    documents = [f"d{i}" for i in range(30)]
    rankings = [generator.sample(documents, generator.randint(1, 30)) for _ in range(200)]
    relevant = [generator.sample(documents, generator.randint(1, 14)) for _ in rankings]
    ranks = [
        [first_hit(ranking, [answer]) or len(documents) for answer in right]
        for ranking, right in zip(rankings, relevant, strict=True)
    ]
    assert list(map(ndcg, ranks)) == pytest.approx(trec_eval(rankings, relevant, "ndcg_cut_10"))
    assert [reciprocal_rank(rank) for rank in map(first_hit, rankings, relevant)] == pytest.approx(
        trec_eval([ranking[:10] for ranking in rankings], relevant, "recip_rank")
    )


def test_scifact_is_marked_as_trec_eval_marks_it():
    generator = np.random.default_rng(0)
    ids = [f"d{i}" for i in range(30)]
    relevant = [generator.choice(ids, 1 + i % 4, replace=False).tolist() for i in range(50)]
    claims = [Claim(str(i), "", tuple(right)) for i, right in enumerate(relevant)]
    scores = generator.random((len(claims), len(ids)))
    rankings = [[ids[column] for column in np.argsort(-row)] for row in scores]
    expected = mean(trec_eval(rankings, relevant, "ndcg_cut_10"))
    assert scifact.mark(scores, ids, claims)["ndcg"] == pytest.approx(expected)


def test_a_query_with_no_right_answer_is_refused():
    with pytest.raises(ValueError, match="at least one right answer"):
        ndcg([])


def test_ties_go_to_the_earlier_piece():
    assert best_first(np.array([[1, 3, 3, 2], [0, 0, 0, 0]])).tolist() == [
        [1, 2, 3, 0],
        [0, 1, 2, 3],
    ]


def test_keywords_are_stems_without_common_words():
    assert keywords(["The Accounts are closing"]) == [["account", "close"]]


def test_bm25_follows_lucenes_formula():
    passages = ["cat cat dog", "dog", "bird fish"]
    rarity = math.log(1 + (3 - 1 + 0.5) / (1 + 0.5))
    expected = rarity * 2 / (2 + 1.5 * (0.25 + 0.75 * 3 / 2))
    scores = bm25_scores(["cats", "the", "zebra"], passages)
    assert scores == pytest.approx(np.array([[expected, 0, 0], [0, 0, 0], [0, 0, 0]]))
