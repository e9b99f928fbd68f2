"""How well can one weight a word tell a good review from a bad one, and which settings matter?

Logistic regression on SST-2: a grid of learning rates and batch sizes, two ways to start, and an L1
penalty applied in two ways. The lowest mean validation loss picks one cell of the grid, and that
cell's first seed is the only model that is scored on the test set.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lab.kit.datasets import sst2
from lab.kit.stats.statistics import accuracy
from lab.kit.training.bag_of_words import Bags, commonest, to_bags, without_overlap, words
from lab.kit.training.logistic import Run, train
from shelf import Lab

VOCABULARY, EPOCHS, SEEDS = 10_000, 20, (0, 1, 2)
RATES, BATCHES = (0.01, 0.03, 0.1, 0.3, 1.0), (50, 100, 200)
USUAL = {"rate": 0.1, "batch": 100}
PENALTIES, ALIVE_ABOVE = (0.0, 1e-4, 1e-3, 1e-2, 1e-1), 1e-7
WATCHED, WATCHED_BATCHES = ("bad", "best", "camera"), 210

# Training is in float64 with batches in a fixed order. Swapping in the library's sigmoid, which
# rounds differently, moved no value by more than 1e-15 and no count at all.
PRECISION = {
    "data": 1e-6,
    "settings": 1e-6,
    "grid": 1e-6,
    "starts": 1e-6,
    "penalties": 1e-6,
    "chosen": 1e-6,
    "words": 1e-6,
    "test": 1e-6,
    "always_commoner_label": 1e-6,
    "probe": 1e-6,
}
FINDINGS = """
Validation chose a rate of {chosen.rate:.2g} and batches of {chosen.batch}.
That model scores {test.accuracy:.1%} on the test ({test.low:.1%} to {test.high:.1%}).
Always giving the commoner label scores {always_commoner_label:.1%}.
The lowest weight is on {words.negative[0].word:q} and the highest on {words.positive[0].word:q}.
"""

Fit = Callable[..., Run]


def over_seeds(fit: Fit, **settings: Any) -> dict[str, Any]:
    """The last epoch's scores over the seeds, and every epoch's for the first seed."""
    runs = [fit(seed=seed, keep_history=False, **settings) for seed in SEEDS]
    last = [run.epochs[-1] for run in runs]
    finals = {
        f"{split}_{name}": [epoch[split][name] for epoch in last]
        for split in ("train", "validation")
        for name in ("loss", "accuracy")
    }
    finals["penalty"] = [epoch["penalty"] for epoch in last]
    finals["alive"] = [int((run.model.weights.abs() > ALIVE_ABOVE).sum()) for run in runs]
    spreads = {k: {"mean": np.mean(v), "low": min(v), "high": max(v)} for k, v in finals.items()}
    return settings | spreads | {"epochs": runs[0].epochs}


def watch(fit: Fit, vocabulary: list[str], **settings: Any) -> dict[str, list[float]]:
    """A few words' weights after each of the first batches."""
    history = fit(seed=SEEDS[0], epochs=3, **settings).history[: WATCHED_BATCHES + 1]
    columns = {word: vocabulary.index(word) for word in WATCHED}
    return {word: [round(w[i].item(), 7) for w in history] for word, i in columns.items()}


def prepare() -> tuple[dict[str, Any], list[str], Bags, Bags, Bags]:
    everything, validation, test = (sst2.load(name) for name in ("train", "validation", "test"))
    training = without_overlap(everything, validation + test)
    vocabulary = commonest(training, VOCABULARY)
    bags = [to_bags(reviews, vocabulary) for reviews in (training, validation, test)]
    facts = {
        "sizes": {"train": len(training), "validation": len(validation), "test": len(test)},
        "removed": len(everything) - len(training),
        "distinct_words": len({word for review in training for word in words(review.text)}),
        "vocabulary": len(vocabulary),
        "filled_cells": bags[0].counts.nnz,
        "known_share": bags[1].counts.sum() / sum(len(words(r.text)) for r in validation),
    }
    return facts, vocabulary, bags[0], bags[1], bags[2]


def measure(lab: Lab) -> dict[str, Any]:
    facts, vocabulary, training, validation, test = prepare()
    seeds = [lab.seed(seed) for seed in SEEDS]
    fit = partial(train, training, validation, epochs=EPOCHS)
    grid = [over_seeds(fit, rate=rate, batch=batch) for rate in RATES for batch in BATCHES]
    starts = {start: over_seeds(fit, **USUAL, start=start) for start in ("zero", "random")}
    penalised = [
        {"l1": l1}
        | {
            name: over_seeds(fit, **USUAL, l1=l1, proximal=proximal)
            | {"watched": watch(fit, vocabulary, **USUAL, l1=l1, proximal=proximal)}
            for name, proximal in (("subgradient", False), ("proximal", True))
        }
        for l1 in PENALTIES
    ]

    best = min(grid, key=lambda cell: cell["validation_loss"]["mean"])
    model = fit(rate=best["rate"], batch=best["batch"], seed=seeds[0], keep_history=False).model
    ranked = [{"word": vocabulary[i], "weight": model.weights[i]} for i in model.weights.argsort()]
    commoner_label = training.labels.mean() > 0.5
    return {
        "data": facts,
        "settings": {"epochs": EPOCHS, "seeds": len(seeds)} | USUAL,
        "grid": grid,
        "starts": starts,
        "penalties": penalised,
        "chosen": best,
        "words": {"negative": ranked[:5], "positive": ranked[::-1][:5]},
        "test": accuracy(model.marks(test)),
        "always_commoner_label": (test.labels == commoner_label).mean(),
    }


def probe(lab: Lab) -> dict[str, Any]:
    _, _, training, validation, _ = prepare()
    fit = partial(train, training, validation, rate=1.0, batch=100, epochs=1, l1=1e-3)
    return {"subgradient": fit(start="random").epochs, "proximal": fit(proximal=True).epochs}


if __name__ == "__main__":
    Lab.main(measure, probe)
