import json
import math
import random
from statistics import mean

import numpy as np
import pytest
import pytrec_eval

from lab.kit.retrieval.ranking import best_first, first_hit, ndcg, reciprocal_rank
from lab.kit.roster import PROJECT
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
    assert list(map(ndcg, rankings, relevant)) == pytest.approx(
        trec_eval(rankings, relevant, "ndcg_cut_10")
    )
    assert [reciprocal_rank(rank) for rank in map(first_hit, rankings, relevant)] == pytest.approx(
        trec_eval([ranking[:10] for ranking in rankings], relevant, "recip_rank")
    )


@pytest.mark.parametrize("system", ["bm25", "embedder", "second_embedder"])
def test_the_recorded_scifact_scores_are_trec_evals(system):
    result = json.loads((PROJECT.lab / "out" / "scifact.json").read_text(encoding="utf-8"))
    rankings = [ranking.split() for ranking in result["systems"][system]["rankings"]]
    scores = trec_eval(rankings, [ids.split() for ids in result["relevant"]], "ndcg_cut_10")
    assert len(scores) == 300
    assert result["systems"][system]["ndcg"] == pytest.approx(mean(scores))


def test_a_query_with_no_right_answer_is_refused():
    with pytest.raises(ValueError, match="at least one right answer"):
        ndcg(["a"], [])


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
