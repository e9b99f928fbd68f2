"""How often were the picture models right, and where did they go wrong?

Captions are joined to model-labelled judgements of their exact texts; any other is unjudged.
Answers and searches are marked by rule. Trap questions and spare photographs were chosen to find
failures, so they are listed but never counted in a score.
"""

import csv
from typing import Any

from lab.kit.datasets import photographs
from lab.kit.datasets.photographs import Photograph
from lab.kit.stats.statistics import accuracy, mcnemar, two_by_two
from lab.workshop.ch23_pictures.picture_scoring import is_accepted, nearest
from shelf import Lab

VERDICTS = ("sound", "incomplete", "invented", "unjudged")
KINDS = ("object", "count", "attribute")

# Marks are arithmetic on stored outputs. A cosine keeps the precision it has in `pictures`.
PRECISION = {"answers": 1e-9, "search": 1e-9, "**.cosine": 1e-3, "**.own_cosine": 1e-3}
FINDINGS = """
By model-labelled verdicts, captions sound: {captions.verdicts.sound}; incomplete: \
{captions.verdicts.incomplete}; invented: {captions.verdicts.invented}; unjudged: \
{captions.verdicts.unjudged}.
Of {answers.kinds.all.seen.n} answers, {answers.kinds.all.seen.right} are right with the picture, \
and {answers.kinds.all.blank.right} with a blank one.
Of {search.encoder.score.n} searches, {search.encoder.score.right} are right by the encoder, and \
{search.pixels.score.right} by raw pixels.
"""


def score(marks: list[bool]) -> dict[str, Any]:
    return accuracy(marks) | {"n": len(marks)}


def paired(first: list[bool], second: list[bool]) -> dict[str, Any]:
    table = two_by_two(first, second)
    return table._asdict() | {"p": mcnemar(table.first_only, table.second_only)}


def mark_captions(captions: dict[str, Any], judgements: list[dict[str, str]]) -> dict[str, Any]:
    known = {(row["photograph"], row["text"]): row for row in judgements}
    rows = {
        name: known.get((name, row["text"]), {"text": row["text"], "verdict": "unjudged"})
        for name, row in captions.items()
    }
    verdicts = [row["verdict"] for row in rows.values()]
    if unknown := set(verdicts) - set(VERDICTS):
        raise ValueError(f"picture_captions.csv: {unknown} is not one of {', '.join(VERDICTS)}")
    return {"rows": rows, "verdicts": {verdict: verdicts.count(verdict) for verdict in VERDICTS}}


def mark_answers(answers: list[dict[str, Any]]) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    for row in answers:
        accepted = row["accepted"].split("|")
        right = {arm: is_accepted(row[arm]["text"], accepted) for arm in ("seen", "blank")}
        rows.append(
            row
            | {"key": accepted[0], "right": right, "mark": "right" if right["seen"] else "wrong"}
        )
    counted = [row for row in rows if row["kind"] in KINDS]
    groups = {kind: [row for row in counted if row["kind"] == kind] for kind in KINDS}
    return {
        "rows": counted,
        "traps": [row for row in rows if row["kind"] not in KINDS],
        "kinds": {
            kind: {arm: score([row["right"][arm] for row in group]) for arm in ("seen", "blank")}
            for kind, group in (groups | {"all": counted}).items()
        },
        "paired": paired(*([row["right"][arm] for row in counted] for arm in ("seen", "blank"))),
    }


def mark_search(
    cosines: dict[str, list[float]], references: list[str], photos: dict[str, Photograph]
) -> dict[str, Any]:
    def look_up(photo: Photograph) -> dict[str, Any]:
        row = dict(zip(references, cosines[photo.name], strict=True))
        found = photos[nearest(cosines[photo.name], references)]
        own = [row[name] for name in references if photos[name].category == photo.category]
        return {
            "category": photo.category,
            "nearest": found.name,
            "given": found.category,
            "cosine": row[found.name],
            "own_cosine": max(own, default=None),
            "right": found.category == photo.category,
        }

    queries, spares, scenes = (
        {name: look_up(photo) for name, photo in photos.items() if photo.use == use}
        for use in ("query", "spare", "scene")
    )
    categories = list(dict.fromkeys(photos[name].category for name in references))
    pairs = [(row["category"], row["given"]) for row in queries.values()]
    return {
        "queries": queries,
        "score": score([row["right"] for row in queries.values()]),
        "confusion": {a: {b: pairs.count((a, b)) for b in categories} for a in categories},
        "spares": len(spares),
        "spare_failures": {name: row for name, row in spares.items() if not row["right"]},
        "strangers": scenes,
    }


def measure(lab: Lab) -> dict[str, Any]:
    pictures = lab.result("pictures")
    photos = photographs.load(lab.input("photographs.csv"))
    with lab.input("picture_captions.csv").open(encoding="utf-8", newline="") as lines:
        judgements = list(csv.DictReader(lines))
    search = {
        method: mark_search(cosines, pictures["search"]["references"], photos)
        for method, cosines in pictures["search"]["cosines"].items()
    }
    marks = [[row["right"] for row in search[m]["queries"].values()] for m in ("encoder", "pixels")]
    return {
        "captions": mark_captions(pictures["captions"]["rows"], judgements),
        "answers": mark_answers(pictures["answers"]["rows"]),
        "search": search | {"paired": paired(*marks)},
    }


if __name__ == "__main__":
    Lab.main(measure)
