"""Does a sentiment classifier get better if it counts pairs of neighbouring words as well as words?

Each arm takes the learning rate with the lowest mean validation loss. The first seed's two models
are compared on the test set, and the other seeds show how much the order of the batches matters.
We adopt the pairs only if the whole 95% interval for the gain in accuracy lies above zero.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lab.kit.datasets import sst2
from lab.kit.datasets.sst2 import Review
from lab.kit.stats import statistics
from lab.kit.training.bag_of_words import (
    commonest,
    pairs,
    to_bags,
    without_overlap,
    words,
    words_and_pairs,
)
from lab.kit.training.logistic import Classifier, train
from lab.kit.training.primitives import sigmoid
from shelf import Lab

WORDS, PAIRS = 10_000, 10_000
RATES, BATCH, EPOCHS, SEEDS = (0.1, 0.3, 1.0, 3.0), 100, 20, (0, 1, 2, 3, 4)
NEGATIONS = {"not", "nt", "no", "never"}  # The data writes "n't" apart, and we drop apostrophes.

# Training is in float64 with batches in a fixed order. Swapping in the library's sigmoid, which
# rounds differently, moved no value by more than 1e-15 and no count at all.
PRECISION = {
    "arms": 1e-6,
    "overall": 1e-6,
    "negated": 1e-6,
    "traced": 1e-6,
    "fixed": 1e-6,
    "broken": 1e-6,
    "known_pairs": 1e-6,
    "probe": 1e-6,
}
FINDINGS = """
Test accuracy is {arms.words.accuracy:.1%} with words alone, and {arms.pairs.accuracy:.1%} with \
pairs as well.
The gain is {overall.gain:+.1%}, with a 95% interval from {overall.low:+.1%} to \
{overall.high:+.1%}.
On the {negated.n} reviews with a negation it is {negated.gain:+.1%} ({negated.low:+.1%} to \
{negated.high:+.1%}).
"""


@dataclass
class Arm:
    vocabulary: list[str]
    tuning: list[dict[str, float]]
    rate: float
    models: list[Classifier]  # One for each seed.

    def trace(self, review: Review) -> dict[str, Any]:
        model, counts = self.models[0], to_bags([review], self.vocabulary, words_and_pairs).counts
        terms = [
            {"feature": self.vocabulary[i], "count": int(count), "weight": model.weights[i].item()}
            for i, count in zip(counts.indices, counts.data, strict=True)
        ]
        terms.sort(key=lambda term: -abs(term["count"] * term["weight"]))
        logit = model.logits(counts)[0]
        return {"terms": terms, "bias": model.bias, "logit": logit, "probability": sigmoid(logit)}


def fit_arm(vocabulary: list[str], training: list[Review], validation: list[Review]) -> Arm:
    """The whole protocol. The vocabulary is the only thing in which the two arms differ."""
    bags = [to_bags(reviews, vocabulary, words_and_pairs) for reviews in (training, validation)]
    fit = partial(train, *bags, batch=BATCH, epochs=EPOCHS, keep_history=False)
    runs = {rate: [fit(rate=rate, seed=seed) for seed in SEEDS] for rate in RATES}
    tuning = [
        {"rate": rate}
        | {
            f"{split}_{name}": float(np.mean([run.epochs[-1][split][name] for run in runs[rate]]))
            for split in ("train", "validation")
            for name in ("loss", "accuracy")
        }
        for rate in RATES
    ]
    rate = min(tuning, key=lambda row: row["validation_loss"])["rate"]
    return Arm(vocabulary, tuning, rate, [run.model for run in runs[rate]])


def compare(changed: np.ndarray, baseline: np.ndarray) -> dict[str, Any]:
    table = statistics.two_by_two(changed, baseline)
    gaps = statistics.differences(changed, baseline)
    return {
        "n": len(gaps),
        "table": table._asdict(),
        "gain": gaps.mean(),
        "se": statistics.paired_se(changed, baseline),
        "p": statistics.mcnemar(table.first_only, table.second_only),
        "detectable": statistics.detectable_gap(len(gaps), gaps.var(ddof=1)),
    } | statistics.bootstrap(gaps)._asdict()


def report(arms: dict[str, Arm], test: list[Review]) -> dict[str, Any]:
    scores, marks, logits = {}, {}, {}
    for name, arm in arms.items():
        bags, model = to_bags(test, arm.vocabulary, words_and_pairs), arm.models[0]
        marks[name], logits[name] = model.marks(bags), model.logits(bags.counts).numpy()
        scores[name] = {
            "tuning": arm.tuning,
            "rate": arm.rate,
            **model.score(bags),
            **statistics.accuracy(marks[name]),
            "by_seed": [each.score(bags)["accuracy"] for each in arm.models],
            "parameters": len(model.weights) + 1,
            "bytes": model.weights.nbytes + sum(len(f.encode()) + 1 for f in arm.vocabulary),
            "weights_read": bags.counts.nnz / len(test),
        }

    def shown(index: Any) -> dict[str, Any]:
        return vars(test[index]) | {name: arm.trace(test[index]) for name, arm in arms.items()}

    # The examples are picked by rule, so that we cannot pick the ones that suit a story.
    swing = np.abs(logits["pairs"] - logits["words"])
    with_not = [i for i, review in enumerate(test) if "not" in words(review.text)]
    negated = np.array([not NEGATIONS.isdisjoint(words(review.text)) for review in test])
    overall = compare(marks["pairs"], marks["words"])
    return {
        "arms": scores,
        "overall": overall,
        "negated": compare(marks["pairs"][negated], marks["words"][negated]),
        "adopt": overall["low"] > 0,
        "traced": shown(min(with_not, key=lambda i: len(words(test[i].text)))),
        "fixed": shown((swing * (marks["pairs"] & ~marks["words"])).argmax()),
        "broken": shown((swing * (marks["words"] & ~marks["pairs"])).argmax()),
    }


def prepare() -> tuple[dict[str, list[str]], list[Review], list[Review], list[Review]]:
    validation, test = sst2.load("validation"), sst2.load("test")
    training = without_overlap(sst2.load("train"), validation + test)
    single = commonest(training, WORDS)
    vocabularies = {"words": single, "pairs": single + commonest(training, PAIRS, pairs)}
    return vocabularies, training, validation, test


def measure(lab: Lab) -> dict[str, Any]:
    vocabularies, training, validation, test = prepare()
    seeds = [lab.seed(seed) for seed in SEEDS]
    arms = {name: fit_arm(found, training, validation) for name, found in vocabularies.items()}
    known = set(vocabularies["pairs"])
    return report(arms, test) | {
        "settings": {"words": WORDS, "pairs": PAIRS, "batch": BATCH, "epochs": EPOCHS},
        "seeds": len(seeds),
        "sizes": {"train": len(training), "validation": len(validation), "test": len(test)},
        "known_pairs": np.mean([pair in known for r in validation for pair in pairs(r.text)]),
    }


def probe(lab: Lab) -> dict[str, Any]:
    vocabularies, *splits, _ = prepare()
    bags = [to_bags(reviews, vocabularies["pairs"], words_and_pairs) for reviews in splits]
    return {"epochs": train(*bags, rate=1.0, batch=BATCH, epochs=1, keep_history=False).epochs}


if __name__ == "__main__":
    Lab.main(measure, probe)
