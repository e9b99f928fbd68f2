"""On which questions does a model do better, and which of those differences are real?

Scores are split by topic, source exam, position of the key and length of the right option. The
source exams are then shuffled, to see how often a search like this finds something in nothing.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import fisher_exact

from lab.kit.procedures import Item, is_correct, rotation_letters
from lab.kit.questions import LETTERS
from lab.kit.roster import SIZES
from lab.kit.stats.clusters import clustered_se
from lab.kit.stats.corrections import holm
from lab.kit.stats.statistics import accuracy, standard_error
from shelf import Lab

RULE = "text"
ALPHA = 0.05
SMALLEST_SOURCE = 10
SHUFFLES = 1000
SEED = 0

# Arithmetic on marks, which are exact (see the lab `marks`), and shuffles that the seed fixes.
PRECISION = {"*": 1e-9}

FINDINGS = """
Of {len(search.tests)} tests of a source exam, {search.found_by_p} reach the 5% level.
After Holm's correction the count is {search.found_by_holm}.
With the sources shuffled, {search.false_alarms_by_p:.1%} of searches find something,
and {search.false_alarms_by_holm:.1%} after the correction.
"""


def marks(items: Sequence[Item], rule: str = RULE) -> NDArray:
    return np.array([is_correct(item, rule) for item in items])


def split(scores: NDArray, labels: Sequence[str]) -> dict[str, Any]:
    """The score within each group, the largest group first."""
    group_of = np.array(labels)
    return {
        label: accuracy(scores[group_of == label]) for label, _ in Counter(labels).most_common()
    }


def key_length(item: Item) -> str:
    others = list(item["characters"])
    key = others.pop(item["answer"])
    return "longest" if key > max(others) else "shortest" if key < min(others) else "neither"


def marks_by_place(items: Sequence[Item]) -> NDArray:
    """A row for each question: was it answered rightly when rotation put its key at A, B, C, D?"""
    return np.array(
        [
            [rotation_letters(item)[(item["answer"] - place) % 4] == place for place in range(4)]
            for item in items
        ]
    )


@cache
def against_the_rest(right: int, size: int, all_right: int, n: int) -> float:
    rest = [all_right - right, n - size - all_right + right]
    return float(fisher_exact([[right, size - right], rest]).pvalue)


def source_tests(scores: dict[str, NDArray], sources: NDArray) -> list[dict[str, Any]]:
    """Fisher's exact test of each large enough source against the rest, for each model."""
    tests = []
    for source, size in zip(*np.unique(sources, return_counts=True), strict=True):
        for role in SIZES if size >= SMALLEST_SOURCE else ():
            right = scores[role][sources == source].sum()
            p = against_the_rest(right, size, scores[role].sum(), len(sources))
            tests.append({"source": source, "model": role, "right": right, "size": size, "p": p})
    adjusted = holm([test["p"] for test in tests])
    return [test | {"holm": p} for test, p in zip(tests, adjusted, strict=True)]


def search(scores: dict[str, NDArray], sources: NDArray, seed: int) -> dict[str, Any]:
    """Test every source, then count how often the same search finds something in a shuffle."""
    tests = sorted(source_tests(scores, sources), key=lambda test: test["p"])
    generator = np.random.RandomState(seed)
    shuffled = [source_tests(scores, generator.permutation(sources)) for _ in range(SHUFFLES)]
    result = {"tests": tests, "smallest_source": SMALLEST_SOURCE, "shuffles": SHUFFLES}
    for kind in ("p", "holm"):
        alarms = [any(test[kind] <= ALPHA for test in each) for each in shuffled]
        result[f"found_by_{kind}"] = sum(test[kind] <= ALPHA for test in tests)
        result[f"false_alarms_by_{kind}"] = np.mean(alarms)
    return result


def errors(scores: NDArray, clusters: Sequence[str]) -> dict[str, float]:
    plain, clustered = standard_error(scores), clustered_se(scores, clusters)
    return {"mean": scores.mean(), "plain": plain, "clustered": clustered}


def describe(short: Sequence[Item], long: Sequence[Item]) -> dict[str, Any]:
    """One model's scores on the short bank and the long one, split in every way."""
    topics, sources = [item["topic"] for item in short], [item["topic"] for item in long]
    keys, placed = [LETTERS[item["answer"]] for item in long], marks_by_place(long)
    lengths = list(map(key_length, long))
    return {
        "topics": split(marks(short), topics),
        "sources": split(marks(long), sources),
        "keys": {rule: split(marks(long, rule), keys) for rule in ("letter", "text")},
        "moved_key": split(placed.ravel(), list(LETTERS[:4]) * len(long)),
        "lengths": {r: split(marks(long, r), lengths) for r in ("text", "text_normalised")},
        "by_source": errors(marks(long), sources),
        "by_question": errors(placed.ravel(), [item["id"] for item in long for _ in range(4)]),
        "questions_by_rotations_right": np.bincount(placed.sum(axis=1), minlength=5),
    }


def measure(lab: Lab) -> dict[str, Any]:
    exam = lab.result("exam")
    scores = {role: marks(exam[role]["arc"]) for role in SIZES}
    sources = np.array([item["topic"] for item in exam["small"]["arc"]])
    result = {role: describe(exam[role]["statistics"], exam[role]["arc"]) for role in SIZES}
    lengths = np.mean([item["characters"] for item in exam["small"]["arc"]], axis=0)
    return result | {
        "option_characters": dict(zip(LETTERS, lengths, strict=False)),
        "search": search(scores, sources, lab.seed(SEED)),
    }


if __name__ == "__main__":
    Lab.main(measure)
