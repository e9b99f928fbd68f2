"""Which changes to the search really helped, and what do its misses have in common?

Marks the rankings that `retrieval` and `scifact` recorded. It loads no model.
"""

from collections import Counter
from typing import Any

import numpy as np

from lab.kit.datasets import policies
from lab.kit.retrieval.pieces import CUTS, Piece, cut
from lab.kit.retrieval.ranking import ndcg, reciprocal_rank
from lab.kit.stats.corrections import holm
from lab.kit.stats.statistics import bootstrap, differences, mcnemar, two_by_two, wilson
from lab.meaning.ch10_retrieval.known_answers import Answer, is_hit, read_questions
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
PLACES = ["right_section", "right_document", "other_document"]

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


def estimate(values: Any) -> dict[str, float]:
    return {"mean": np.mean(values)} | bootstrap(values)._asdict()


def marks(run: dict[str, Any]) -> tuple[np.ndarray, list[float]]:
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


def returned(piece: Piece, answers: list[Answer], sections: list[Piece]) -> dict[str, Any]:
    """What a search put first, and how near that lies to an answer."""
    touched = [section for section in sections if section.overlaps(piece)]
    in_section = any(is_hit(section, answers) for section in touched)
    in_document = any(piece.document == answer.document for answer in answers)
    place = PLACES[0 if in_section else 1 if in_document else 2]
    headings = [section.heading.split(" > ") for section in touched]
    sections_named = " / ".join(path[-1] for path in headings)
    return {"place": place, "title": headings[0][0], "section": sections_named, "text": piece.body}


def locate(answer: Answer, sections: list[Piece]) -> dict[str, Any]:
    section = next(section for section in sections if is_hit(section, [answer]))
    words_before = len(section.body.partition(answer.phrase)[0].split())
    return {"phrase": answer.phrase, "section": answer.section, "words_before": words_before}


def summarise(run: dict[str, Any], pieces: list[Piece], firsts: list[Any]) -> dict[str, Any]:
    hit, reciprocals = marks(run)
    scores = np.array([question["scores"] for question in run["questions"]])
    gaps = scores[:, 0] - scores[:, 1]
    misses = Counter(first["place"] for first, found in zip(firsts, hit, strict=True) if not found)
    return {
        "mean_words": np.mean([piece.end - piece.start for piece in pieces]),
        "hits": hit.sum(),
        "hit_rate": {"mean": hit.mean()} | wilson(int(hit.sum()), len(hit))._asdict(),
        "in_top": {str(k): sum(q["rank"] <= k for q in run["questions"]) for k in (3, 10, 20)},
        "mrr": estimate(reciprocals),
        "misses": {place: misses[place] for place in PLACES},
        "first_piece_words": np.mean([len(first["text"].split()) for first in firsts]),
        "top_score": np.median(scores[:, 0]),
        "gap": {"hits": np.median(gaps[hit]), "misses": np.median(gaps[~hit])},
    }


def mark_scifact(scifact: dict[str, Any]) -> dict[str, Any]:
    relevant = [ids.split() for ids in scifact["relevant"]]
    gains = {
        name: list(map(ndcg, [ranking.split() for ranking in system["rankings"]], relevant))
        for name, system in scifact["systems"].items()
    }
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
            | returned(pieces[run["cut"]][found["best"][0]], answers, pieces["sections"])
            for (question, answers), found in zip(questions.items(), run["questions"], strict=True)
        ]
        for name, run in runs.items()
    }
    steps: dict[str, Any] = {
        name: {"label": label, "against": STEPS[before][0]} | compare(runs[name], runs[before])
        for name, (label, before) in STEPS.items()
        if before
    }
    for step, adjusted in zip(steps.values(), holm([s["p"] for s in steps.values()]), strict=True):
        step["p_holm"] = adjusted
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
        "steps": steps,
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
