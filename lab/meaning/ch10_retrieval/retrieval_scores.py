"""Which changes to the search really helped, and what do its misses have in common?

Marks the rankings that the labs `retrieval` and `scifact` recorded. It loads no model.
"""

from collections import Counter
from typing import Any

import numpy as np

from lab.kit.datasets import policies
from lab.kit.retrieval.pieces import CUTS, Piece, cut
from lab.kit.retrieval.ranking import ndcg, reciprocal_rank
from lab.kit.stats.corrections import holm
from lab.kit.stats.statistics import accuracy, bootstrap, differences, mcnemar, two_by_two
from lab.meaning.ch10_retrieval.known_answers import read_questions
from lab.meaning.ch10_retrieval.whereabouts import PLACES, locate, returned
from shelf import Lab

# Each run's label, and the run from which it differs in one thing.
STEPS = {
    "windows": ("Windows", None),
    "bare_sections": ("Sections", "windows"),
    "sections": ("Sections with headings", "bare_sections"),
    "section_windows": ("Long sections split", "sections"),
    "second_embedder": ("Second embedder", "sections"),
    "no_prefixes": ("Without its prefixes", "second_embedder"),
    "bm25": ("BM25", "sections"),
    "reranked": ("Reranked", "second_embedder"),
}
WALKED = 6

# Scores and nDCG keep the precision of the labs that measured them. The rest is arithmetic on
# ranks, with seeded resampling. No hit hangs on a gap under 7e-5, far above float32's rounding.
PRECISION = {
    "runs": 1e-9,
    "steps": 1e-9,
    "since_windows": 1e-9,
    "runs.*.gap.*": 1e-4,
    "**.top_score": 1e-4,
    "**.score": 1e-4,
    "scifact": 0.0013,
}

FINDINGS = """
Of {questions} questions, the first piece returned held the answer for
  {runs.windows.hits} with windows,
  {runs.sections.hits} with sections under their headings,
  {runs.bm25.hits} with BM25,
  and {runs.reranked.hits} after reranking.
"""


def estimate(values: Any) -> dict[str, float]:
    return {"mean": np.mean(values)} | bootstrap(values)._asdict()


def marks(run: dict[str, Any]) -> tuple[np.ndarray, list[float]]:
    """For each question, whether the first piece was a hit, and its reciprocal rank."""
    ranks = [question["rank"] for question in run["questions"]]
    return np.equal(ranks, 1), [reciprocal_rank(rank) for rank in ranks]


def compare(after: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    (hit_after, reciprocal_after), (hit_before, reciprocal_before) = marks(after), marks(before)
    table = two_by_two(hit_after, hit_before)
    return {
        "gained": table.first_only,
        "lost": table.second_only,
        "p": mcnemar(table.first_only, table.second_only),
        "hit_rate": estimate(differences(hit_after, hit_before)),
        "mrr": estimate(differences(reciprocal_after, reciprocal_before)),
    }


def compare_steps(runs: dict[str, Any]) -> dict[str, Any]:
    """Each run against the one it changes, with p-values corrected for making several tests."""
    steps: dict[str, Any] = {
        name: {"label": label, "against": STEPS[before][0]} | compare(runs[name], runs[before])
        for name, (label, before) in STEPS.items()
        if before
    }
    for step, adjusted in zip(steps.values(), holm([s["p"] for s in steps.values()]), strict=True):
        step["p_holm"] = adjusted
    return steps


def summarise(run: dict[str, Any], pieces: list[Piece], firsts: list[Any]) -> dict[str, Any]:
    hit, reciprocals = marks(run)
    scores = np.array([question["scores"] for question in run["questions"]])
    gaps = scores[:, 0] - scores[:, 1]
    misses = Counter(first["place"] for first, found in zip(firsts, hit, strict=True) if not found)
    return {
        "mean_words": np.mean([piece.end - piece.start for piece in pieces]),
        "hits": hit.sum(),
        "hit_rate": accuracy(hit, called="mean"),
        "in_top": {str(k): sum(q["rank"] <= k for q in run["questions"]) for k in (3, 10, 20)},
        "mrr": estimate(reciprocals),
        "misses": {place: misses[place] for place in PLACES},
        "first_piece_words": np.mean([len(first["text"].split()) for first in firsts]),
        "top_score": np.median(scores[:, 0]),
        "gap": {"hits": np.median(gaps[hit]), "misses": np.median(gaps[~hit])},
    }


def mark_scifact(scifact: dict[str, Any]) -> dict[str, Any]:
    gains = {name: list(map(ndcg, system["ranks"])) for name, system in scifact["systems"].items()}
    return {
        name: estimate(values) | {"over_bm25": estimate(differences(values, gains["bm25"]))}
        for name, values in gains.items()
    }


def measure(lab: Lab) -> dict[str, Any]:
    runs = lab.result("retrieval")["runs"]
    documents = policies.load(lab.input("policy_files.txt"))
    questions = read_questions(lab.input("policy_questions.csv"))
    pieces = {how: cut(documents, how) for how in CUTS}
    firsts = {
        name: [
            {"question": question, "rank": found["rank"], "score": found["scores"][0]}
            | returned(pieces[run["cut"]][found["first"]], answers, pieces["sections"])
            for (question, answers), found in zip(questions.items(), run["questions"], strict=True)
        ]
        for name, run in runs.items()
    }
    crossed = [sum(s.overlaps(w) for s in pieces["sections"]) > 1 for w in pieces["windows"]]
    return {
        "documents": len(documents),
        "words": sum(len(document.words) for document in documents),
        "questions": len(questions),
        "with_several_answers": sum(len(answers) > 1 for answers in questions.values()),
        "windows_across_sections": sum(crossed),
        "runs": {
            name: {"label": STEPS[name][0]} | summarise(run, pieces[run["cut"]], firsts[name])
            for name, run in runs.items()
        },
        "steps": compare_steps(runs),
        "since_windows": {r: compare(runs[r], runs["windows"]) for r in ("sections", "reranked")},
        "walked": [
            {"question": question, "answer": locate(answers[0], pieces["sections"])}
            | {r: firsts[r][i] for r in runs}
            for i, (question, answers) in enumerate(list(questions.items())[:WALKED])
        ],
        "misses": [
            {key: value for key, value in first.items() if key != "text"}
            for first in firsts["sections"]
            if first["rank"] > 1
        ],
        "scifact": mark_scifact(lab.result("scifact")),
    }


if __name__ == "__main__":
    Lab.main(measure)
