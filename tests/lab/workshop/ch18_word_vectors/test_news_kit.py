import zlib

import numpy as np
import pytest
import torch
from torch.nn import functional

from lab.kit.datasets import ag_news
from lab.kit.datasets.ag_news import Article
from lab.workshop.ch18_word_vectors import news_classifier
from lab.workshop.ch18_word_vectors.mlp import build_mlp, fit, train_epoch
from lab.workshop.ch18_word_vectors.subwords import tokenize, train_tokenizer
from lab.workshop.ch18_word_vectors.vector_table import VectorTable


def train_vectors(texts, method, width, seed, **settings):
    """Stands in for gensim, which takes a second to start. Every text moves every vector."""
    tokens = [token for text in texts for token in text]
    words = sorted(set(tokens))
    generator = np.random.default_rng([seed, zlib.crc32(" ".join([method, *tokens]).encode())])
    return VectorTable(words, generator.normal(size=(len(words), width)))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("words", ["[UNK]", "[UNK]"]),
        ("bpe", ["cat", "s", "cat", "[UNK]"]),
        ("wordpiece", ["cat", "##s", "[UNK]"]),
    ],
)
def test_each_tokenizer_has_its_own_rule_for_unknown_words(kind, expected):
    tokenizer = train_tokenizer(kind, ["the cat runs"], 100)
    assert tokenize(tokenizer, ["Cats catz"]) == [expected]


@pytest.mark.parametrize("kind", ["words", "bpe", "wordpiece"])
def test_a_tokenizer_is_the_same_every_time_though_its_counts_tie(kind):
    generator = np.random.default_rng(0)
    texts = ["".join(generator.choice(list("abcdefghijklmnop "), 30)) for _ in range(20)]
    first, *others = (train_tokenizer(kind, texts, 60) for _ in range(4))
    assert all(other.get_vocab() == first.get_vocab() for other in others)
    assert "##a" not in tokenize(first, ["##a"])[0]


def test_the_epoch_loss_is_weighted_by_batch_size():
    torch.manual_seed(0)
    model, inputs, labels = build_mlp(3, 8, 2, 4), torch.randn(11, 3) * 9, torch.randint(4, (11,))
    loss = train_epoch(model, torch.optim.SGD(model.parameters(), lr=0), (inputs, labels), 10)
    assert loss == pytest.approx(functional.cross_entropy(model(inputs), labels).item(), abs=1e-6)


def test_fitting_keeps_the_epoch_that_was_best_on_validation():
    torch.manual_seed(0)
    inputs = torch.randn(40, 2)
    labels = (inputs[:, 0] > 0).long()
    model = build_mlp(2, 8, 1, 2)
    # With opposite labels, validation gets worse with every epoch.
    history = fit(model, (inputs, labels), (inputs, 1 - labels), epochs=8, batch=16, rate=0.05)
    assert history[-1]["training"] < history[0]["training"] / 2
    kept = functional.cross_entropy(model(inputs), 1 - labels).item()
    assert kept == pytest.approx(history[0]["validation"])


class BareLab:
    def input(self, name):
        return name

    def seed(self, seed):
        torch.manual_seed(seed)
        return seed


def test_the_test_set_reaches_neither_fitting_nor_choice(monkeypatch, tmp_path):
    generator = np.random.default_rng(0)
    words = ["oil", "microsoft", "coach", "war"]
    articles = [
        Article(" ".join([words[i % 4], *generator.choice(words, 4)]), i % 4) for i in range(80)
    ]
    parts = articles[:40], articles[40:60]
    monkeypatch.setattr(ag_news, "training_and_validation", lambda manifest: parts)
    monkeypatch.setattr(news_classifier, "scratch_file", tmp_path.joinpath)
    monkeypatch.setattr(news_classifier, "train_vectors", train_vectors)
    monkeypatch.setattr(news_classifier, "WIDTHS", (4,))
    monkeypatch.setitem(news_classifier.MLP, "epochs", 2)
    results = []
    for test in (articles[60:], [Article(f"new {text}", 3 - y) for text, y in articles[60:]]):
        monkeypatch.setattr(ag_news, "official_test", test.copy)
        results.append(news_classifier.measure(BareLab()))
    first, second = results
    assert first["test"]["tfidf"] != second["test"]["tfidf"]
    for fitted in ("tokens_with_vectors", "neighbours", "grid", "chosen", "odd_inputs"):
        assert first[fitted] == second[fitted]


def test_each_fold_is_scored_by_a_recipe_that_never_saw_it(monkeypatch):
    articles = [Article(f"topic{n % 4} " * 5 + f"story{n}", n % 4) for n in range(32)]
    training, validation, rounds = articles[8:], articles[:8], []
    train_classifier = news_classifier.train_classifier

    def watched_tokenizer(kind, texts, size):
        rounds.append({"tokenizer": set(texts)})
        return train_tokenizer(kind, texts, size)

    def watched_vectors(texts, *settings, **options):
        rounds[-1]["vectors"] = texts
        return train_vectors(texts, *settings, **options)

    def watched_mlp(vectors, depth, kept, fold, **settings):
        rounds[-1] |= {"kept": kept[0], "fold": fold[0]}
        return train_classifier(vectors, depth, kept, fold, **settings)

    monkeypatch.setattr(news_classifier, "train_tokenizer", watched_tokenizer)
    monkeypatch.setattr(news_classifier, "train_vectors", watched_vectors)
    monkeypatch.setattr(news_classifier, "train_classifier", watched_mlp)
    recipe = {"method": "skipgram", "width": 8, "depth": 1}
    scores = news_classifier.score_other_folds(training, validation, recipe, seed=0)

    assert len(scores) == len(rounds) == 3
    for start, seen in zip((0, 8, 16), rounds, strict=True):
        rest = set(articles) - set(training[start : start + 8])
        assert seen["tokenizer"] == {article.text for article in rest}
        assert seen["vectors"] == seen["kept"] and len(seen["kept"]) == len(rest)
        assert len(seen["fold"]) == 8 and not any(text in seen["kept"] for text in seen["fold"])
