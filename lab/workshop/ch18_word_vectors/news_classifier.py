"""Do averaged word vectors sort the news better than counting words?

We train six sets of vectors on BPE tokens, put MLPs of three depths on each, and choose one on the
validation articles. Only then is the official test set read, for that choice and a TF-IDF baseline.
Other blocks of articles are then held out in turn, to see whether the validation ones are typical.
"""

from itertools import product
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from lab.kit.datasets import ag_news
from lab.kit.datasets.ag_news import TOPICS, Article
from lab.kit.stats.statistics import accuracy, bootstrap, differences, mcnemar, two_by_two
from lab.kit.training.scratch import scratch_file
from lab.kit.training.seeds import spread_over
from lab.workshop.ch18_word_vectors.subwords import tokenize, train_tokenizer
from lab.workshop.ch18_word_vectors.topic_classifier import (
    Classifier,
    Split,
    prepare,
    train_classifier,
)
from lab.workshop.ch18_word_vectors.vector_table import VectorTable, neighbours
from lab.workshop.ch18_word_vectors.word2vec import METHODS, train_vectors
from shelf import Lab

TOKENS = 10_000
WIDTHS, DEPTHS = (50, 100, 200), (1, 2, 3)
WORD2VEC = {"window": 5, "min_count": 2, "epochs": 10}
MLP: dict[str, Any] = {"hidden": 64, "epochs": 20, "batch": 128, "rate": 0.003}
BASELINE_C = (1, 10, 100)  # The inverse of the strength of the L2 penalty.
MORE_SEEDS = (2, 3)  # For the MLP alone, which costs far less than its vectors.
THREADS = 1  # Another number of threads may add up in another order, and round differently.
NEIGHBOURS_OF = ("oil", "microsoft", "coach")
ODD_INPUTS = ("microsoft buys google", "google buys microsoft", "", "☃")

# What training decides has the widest gap between six runs of the chosen recipe, from "spread",
# rounded up. The other recipes and folds borrow its gap in validation accuracy, and the
# neighbours have the gap between two sets of vectors.
PRECISION = {
    "settings": 0,  # Chosen, not measured.
    "grid": 0.01,
    "grid[*].right": 13,
    "**.chosen": 0.01,
    "**.chosen.right": 13,
    "**.chosen.history": 0.06,
    "other_folds": 0.01,
    "test": 0.005,
    "spread.test": 0.005,
    "**.test.mlp.right": 34,
    "test.second_seed.right": 34,
    "**.paired.both": 32,
    "**.paired.second_only": 32,
    "**.paired.first_only": 9,
    "**.paired.neither": 9,
    "test.confusion[*][*]": 135,
    "spread.test.confusion": 135,
    "test.tfidf": 0.001,  # Nothing is random, but a few near-ties could fall the other way.
    "**.errors": 0.25,
    "**.errors.**.fall": 0.06,
    "**.odd_inputs": 0.24,
    "**.neighbours": 0.05,
    "probe": 1e-4,  # It moved by 1e-7 under another CPU instruction set.
}
FINDINGS = """
Validation chose {chosen.method} at width {chosen.width} and depth {chosen.depth}, which scored \
{chosen.accuracy:.1%} there.
On the test it scores {test.mlp.accuracy:.1%}, and from another seed \
{test.second_seed.accuracy:.1%}.
TF-IDF scores {test.tfidf.accuracy:.1%}. The paired gap from it is {test.gap.low:+.1%} to \
{test.gap.high:+.1%}.
Other held-out blocks score from {min(other_folds[*]):.1%} to {max(other_folds[*]):.1%}.
"""


def nearest_tokens(vectors: VectorTable) -> dict[str, Any]:
    return {word: neighbours(vectors, [word]) for word in NEIGHBOURS_OF}


def train_baseline(training: Split, validation: Split) -> tuple[Any, int, Any]:
    """Logistic regression on TF-IDF weights of the same tokens, at the C best on validation."""
    weigh = TfidfVectorizer(analyzer=list)
    inputs, held_out = weigh.fit_transform(training.texts), weigh.transform(validation.texts)
    with threadpool_limits(THREADS):
        models = {
            c: LogisticRegression(alpha=1 / c, max_iter=500).fit(inputs, training.labels)
            for c in BASELINE_C
        }
    best = max(models, key=lambda c: models[c].score(held_out, validation.labels))
    return weigh, best, models[best]


def race(classifier: Classifier, test: Split, baseline_marks: np.ndarray) -> dict[str, Any]:
    predicted = classifier.predict(test)
    marks = predicted == test.labels
    table = two_by_two(marks, baseline_marks)
    return {
        "mlp": accuracy(marks),
        "tfidf": accuracy(baseline_marks),
        "paired": table._asdict() | {"p": mcnemar(table.first_only, table.second_only)},
        "gap": bootstrap(differences(marks, baseline_marks), resamples=2000)._asdict(),
        "confusion": confusion_matrix(test.labels, predicted),
    }


def score_other_folds(
    training: list[Article], validation: list[Article], chosen: dict[str, Any], seed: int
) -> list[float]:
    """The chosen recipe from the start, with each block of the training articles held out."""
    scores, size = [], len(validation)
    for start in range(0, len(training) - size + 1, size):
        rest = validation + training[:start] + training[start + size :]
        tokenizer = train_tokenizer("bpe", [article.text for article in rest], TOKENS)
        kept, fold = prepare(tokenizer, rest), prepare(tokenizer, training[start : start + size])
        vectors = train_vectors(kept.texts, chosen["method"], chosen["width"], seed, **WORD2VEC)
        classifier = train_classifier(vectors, chosen["depth"], kept, fold, **MLP)
        scores.append(classifier.marks(fold).mean())
    return scores


def measure(lab: Lab) -> dict[str, Any]:
    torch.set_num_threads(THREADS)
    parts = ag_news.training_and_validation(lab.input("ag_news_rows.txt"))
    tokenizer = train_tokenizer("bpe", [article.text for article in parts[0]], TOKENS)
    training, validation = (prepare(tokenizer, part) for part in parts)

    def embed(method: str, width: int, seed: int) -> VectorTable:
        return train_vectors(training.texts, method, width, lab.seed(seed), **WORD2VEC)

    def train(vectors: VectorTable, depth: int) -> Classifier:
        return train_classifier(vectors, depth, training, validation, **MLP)

    # Try every recipe, and choose on the validation articles.
    grid: list[dict[str, Any]] = []
    classifiers, nearest = [], {}
    for method, width in product(METHODS, WIDTHS):
        vectors = embed(method, width, seed=0)
        vectors.save(scratch_file(f"news-{method}-{width}.npz"))
        nearest[f"{method}_{width}"] = nearest_tokens(vectors)
        for depth in DEPTHS:
            classifiers.append(train(vectors, depth))
            score = accuracy(classifiers[-1].marks(validation))
            grid.append({"method": method, "width": width, "depth": depth} | score)
    chosen, best = max(zip(grid, classifiers, strict=True), key=lambda pair: pair[0]["accuracy"])
    torch.save(best.mlp.state_dict(), scratch_file("news-mlp.pt"))
    weigh, baseline_c, baseline = train_baseline(training, validation)

    # The chosen recipe from other seeds shows how much is the luck of training.
    second = train(embed(chosen["method"], chosen["width"], seed=1), chosen["depth"])
    repeats = [second]
    for seed in MORE_SEEDS:
        lab.seed(seed)
        repeats += [train(earlier.vectors, chosen["depth"]) for earlier in (best, second)]

    # Only now is the test read. We explain the first three errors, so that nobody picks them.
    articles = ag_news.official_test()
    test = prepare(tokenizer, articles)
    baseline_marks = baseline.predict(weigh.transform(test.texts)) == test.labels
    errors = np.where(~best.marks(test))[0][:3]

    def examine(classifier: Classifier) -> dict[str, Any]:
        return {
            "chosen": accuracy(classifier.marks(validation)) | {"history": classifier.history},
            "test": race(classifier, test, baseline_marks),
            "errors": [
                {"text": articles[i].text, "label": TOPICS[articles[i].label]}
                | classifier.explain(test.texts[i])
                for i in errors
            ],
            "odd_inputs": [
                {"text": text} | classifier.verdict(tokens)
                for text, tokens in zip(ODD_INPUTS, tokenize(tokenizer, ODD_INPUTS), strict=True)
            ],
        }

    found, again, *others = map(examine, [best, *repeats])
    lists = [{"neighbours": nearest_tokens(each.vectors)} for each in (best, second)]
    choice = chosen | {"second_seed": again["chosen"]["accuracy"], "baseline_c": baseline_c}
    return {
        "settings": {"word2vec": WORD2VEC} | MLP,
        "sizes": {"training": len(parts[0]), "validation": len(parts[1]), "test": len(articles)},
        "topics": TOPICS,
        "tokens_with_vectors": len(best.vectors),
        "neighbours": nearest,
        "grid": grid,
        "chosen": choice | found["chosen"],
        "test": found["test"] | {"second_seed": again["test"]["mlp"]},
        "errors": found["errors"],
        "odd_inputs": found["odd_inputs"],
        "spread": spread_over([found, again, *others]) | spread_over(lists),
        "other_folds": score_other_folds(*parts, chosen, lab.seed(0)),
    }


def probe(lab: Lab) -> dict[str, Any]:
    articles = ag_news.training_and_validation(lab.input("ag_news_rows.txt"))[0][:400]
    tokenizer = train_tokenizer("bpe", [article.text for article in articles[:300]], 1000)
    training, validation = prepare(tokenizer, articles[:300]), prepare(tokenizer, articles[300:])
    vectors = train_vectors(training.texts, "skipgram", 20, 0, **WORD2VEC | {"epochs": 3})
    return {"history": train_classifier(vectors, 2, training, validation, **MLP).history[:3]}


if __name__ == "__main__":
    Lab.main(measure, probe)
