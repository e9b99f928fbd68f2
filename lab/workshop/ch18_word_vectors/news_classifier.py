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

from lab.kit.datasets import ag_news
from lab.kit.datasets.ag_news import TOPICS, Article
from lab.kit.devices import choose_device
from lab.kit.stats.statistics import bootstrap, differences, mcnemar, two_by_two, wilson
from lab.kit.training.scratch import scratch_file
from lab.workshop.ch18_word_vectors.mlp import build_mlp, fit, probabilities
from lab.workshop.ch18_word_vectors.subwords import tokenize, train_tokenizer
from lab.workshop.ch18_word_vectors.vector_table import neighbours, pool, without_each
from lab.workshop.ch18_word_vectors.word2vec import METHODS, train_vectors
from shelf import Lab

TOKENS = 10_000
WIDTHS = (50, 100, 200)
WORD2VEC = {"window": 5, "min_count": 2, "epochs": 10}
DEPTHS, HIDDEN = (1, 2, 3), 64
TRAINING: dict[str, Any] = {"epochs": 20, "batch": 128, "rate": 0.003}
BASELINE_C = (1, 10, 100)  # The inverse of the strength of the L2 penalty.
NEIGHBOURS_OF = ("oil", "microsoft", "coach")
ODD_INPUTS = ("microsoft buys google", "google buys microsoft", "", "☃")

# A second seed moved the accuracies by 0.004. Retraining the MLP alone moved its losses by 0.04,
# and its probabilities by 0.2 on the errors and 0.04 on the odd inputs.
PRECISION = {
    "settings": 0,  # Chosen, not measured.
    "grid": 0.005,
    "chosen": 0.005,
    "chosen.history": 0.04,
    "other_folds": 0.005,
    "test": 0.005,
    "test.tfidf": 0.001,  # Nothing is random, but a few near-ties could fall the other way.
    "errors": 0.2,
    "odd_inputs": 0.04,
    "neighbours": 0.06,  # The spread of cosines between seeds in word_vectors.py.
    "probe": 1e-4,  # It moved by 1e-7 under another CPU instruction set.
}
VARIES = ["grid", "neighbours", "chosen", "other_folds", "test", "errors", "odd_inputs"]

Texts = list[list[str]]
Split = tuple[Texts, np.ndarray]


def prepare(tokenizer: Any, articles: list[Article]) -> Split:
    texts, labels = zip(*articles, strict=True)
    return tokenize(tokenizer, texts), np.array(labels)


def train_mlp(vectors: Any, depth: int, training: Split, validation: Split) -> Any:
    device = choose_device()
    first, second = (
        (torch.tensor(pool(vectors, texts), device=device), torch.tensor(labels, device=device))
        for texts, labels in (training, validation)
    )
    model = build_mlp(vectors.width, HIDDEN, depth, len(TOPICS)).to(device)
    return model, fit(model, first, second, **TRAINING)


def classify(vectors: Any, model: Any, texts: Texts) -> np.ndarray:
    return probabilities(model, pool(vectors, texts))


def accuracy(marks: np.ndarray) -> dict[str, Any]:
    return {"accuracy": marks.mean()} | wilson(marks.sum(), len(marks))._asdict()


def score_other_folds(
    training: list[Article], validation: list[Article], chosen: dict[str, Any], seed: int
) -> list[float]:
    """The chosen recipe from the start, with each block of the training articles held out."""
    scores, size = [], len(validation)
    for start in range(0, len(training) - size + 1, size):
        rest = validation + training[:start] + training[start + size :]
        tokenizer = train_tokenizer("bpe", [article.text for article in rest], TOKENS)
        kept, fold = prepare(tokenizer, rest), prepare(tokenizer, training[start : start + size])
        vectors = train_vectors(kept[0], chosen["method"], chosen["width"], seed, **WORD2VEC)
        model, _ = train_mlp(vectors, chosen["depth"], kept, fold)
        scores.append(np.mean(classify(vectors, model, fold[0]).argmax(axis=1) == fold[1]))
    return scores


def train_baseline(training: Split, validation: Split) -> Any:
    """Logistic regression on TF-IDF weights of the same tokens."""
    weigh = TfidfVectorizer(analyzer=list)
    inputs, held_out = weigh.fit_transform(training[0]), weigh.transform(validation[0])
    models = [LogisticRegression(C=c, max_iter=500).fit(inputs, training[1]) for c in BASELINE_C]
    return weigh, max(models, key=lambda model: model.score(held_out, validation[1]))


def explain(vectors: Any, model: Any, article: Article, tokens: list[str]) -> dict[str, Any]:
    """How far the chosen topic's probability falls when each token is removed."""
    whole, *shortened = classify(vectors, model, [tokens, *without_each(tokens)])
    top = whole.argmax()
    falls = [
        {"token": token, "fall": whole[top] - rest[top]}
        for token, rest in zip(tokens, shortened, strict=True)
    ]
    return {
        "text": article.text,
        "label": TOPICS[article.label],
        "predicted": TOPICS[top],
        "probability": whole[top],
        "falls": sorted(falls, key=lambda row: -row["fall"]),
    }


def measure(lab: Lab) -> dict[str, Any]:
    parts = ag_news.training_and_validation(lab.input("ag_news_rows.txt"))
    tokenizer = train_tokenizer("bpe", [article.text for article in parts[0]], TOKENS)
    training, validation = (prepare(tokenizer, part) for part in parts)

    def attempt(vectors: Any, method: str, depth: int) -> tuple[dict[str, Any], Any, Any]:
        model, history = train_mlp(vectors, depth, training, validation)
        marks = classify(vectors, model, validation[0]).argmax(axis=1) == validation[1]
        row = {"method": method, "width": vectors.width, "depth": depth, "history": history}
        return row | accuracy(marks), vectors, model

    attempts, lists = [], {}
    for method, width in product(METHODS, WIDTHS):
        vectors = train_vectors(training[0], method, width, lab.seed(0), **WORD2VEC)
        vectors.save(scratch_file(f"news-{method}-{width}.npz"))
        lists[f"{method}_{width}"] = {word: neighbours(vectors, [word]) for word in NEIGHBOURS_OF}
        attempts += [attempt(vectors, method, depth) for depth in DEPTHS]
    chosen, vectors, model = max(attempts, key=lambda found: found[0]["accuracy"])
    torch.save(model.state_dict(), scratch_file("news-mlp.pt"))
    weigh, baseline = train_baseline(training, validation)
    # The same recipe from another seed shows how much of the score is the luck of training.
    others = train_vectors(training[0], chosen["method"], chosen["width"], lab.seed(1), **WORD2VEC)
    again, _, other_model = attempt(others, chosen["method"], chosen["depth"])

    articles = ag_news.official_test()
    texts, labels = prepare(tokenizer, articles)
    predicted = classify(vectors, model, texts).argmax(axis=1)
    ours, theirs = predicted == labels, baseline.predict(weigh.transform(texts)) == labels
    table = two_by_two(ours, theirs)
    odd = classify(vectors, model, tokenize(tokenizer, ODD_INPUTS))
    return {
        "settings": {"word2vec": WORD2VEC, "hidden": HIDDEN} | TRAINING,
        "sizes": {"training": len(parts[0]), "validation": len(parts[1]), "test": len(articles)},
        "tokens_with_vectors": len(vectors),
        "neighbours": lists,
        "grid": [{k: v for k, v in row.items() if k != "history"} for row, _, _ in attempts],
        "chosen": chosen | {"second_seed": again["accuracy"], "baseline_c": baseline.C},
        "test": {
            "mlp": accuracy(ours),
            "second_seed": accuracy(classify(others, other_model, texts).argmax(axis=1) == labels),
            "tfidf": accuracy(theirs),
            "paired": table._asdict() | {"p": mcnemar(table.first_only, table.second_only)},
            "gap": bootstrap(differences(ours, theirs), resamples=2000)._asdict(),
            "confusion": confusion_matrix(labels, predicted),
        },
        "other_folds": score_other_folds(*parts, chosen, lab.seed(0)),
        "topics": TOPICS,
        # The first three in the file, so that nobody picks them.
        "errors": [explain(vectors, model, articles[i], texts[i]) for i in np.where(~ours)[0][:3]],
        "odd_inputs": [
            {"text": text, "topic": TOPICS[chances.argmax()], "probability": chances.max()}
            for text, chances in zip(ODD_INPUTS, odd, strict=True)
        ],
    }


def probe(lab: Lab) -> dict[str, Any]:
    articles = ag_news.training_and_validation(lab.input("ag_news_rows.txt"))[0][:400]
    tokenizer = train_tokenizer("bpe", [article.text for article in articles[:300]], 1000)
    training, validation = prepare(tokenizer, articles[:300]), prepare(tokenizer, articles[300:])
    vectors = train_vectors(training[0], "skipgram", 20, 0, **WORD2VEC | {"epochs": 3})
    return {"history": train_mlp(vectors, 2, training, validation)[1][:3]}


if __name__ == "__main__":
    Lab.main(measure, probe)
