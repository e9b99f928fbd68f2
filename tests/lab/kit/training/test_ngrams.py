import math
import random
from collections import Counter

import numpy as np
import pytest
from nltk.lm import MLE, KneserNeyInterpolated, Lidstone, Vocabulary
from scipy import stats

from lab.kit.training.held_out import loss_gap, split_distinct
from lab.kit.training.ngrams import END, START, UNKNOWN, Ngrams
from lab.kit.training.word_splitting import plain_words, prose_sentences, tweet_tokens

_generator = random.Random(0)
TRAINING = [_generator.choices("abcde", k=_generator.randint(1, 6)) for _ in range(30)]
TRAINING.append(["a", "rare", "b"])
HELD_OUT = [list("abcde"), list("eeee"), ["new", "a", "rare"], []]


def nltk_ngrams(sentence, order):
    # NLTK counts its start mark as a word. The end mark can stand in: it is in no other history.
    padded = [END] * (order - 1) + sentence + [END]
    return [tuple(padded[i - order : i]) for i in range(order, len(padded) + 1)]


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("rule", ["unsmoothed", "add_alpha", "kneser_ney"])
def test_every_rule_agrees_with_nltk(rule, order):
    model = Ngrams(TRAINING, order, cutoff=2)
    vocabulary = Vocabulary([word for text in TRAINING for word in [*text, END]], unk_cutoff=2)
    reference, setting = {
        "unsmoothed": (MLE(order, vocabulary), ()),
        "add_alpha": (Lidstone(0.3, order, vocabulary), (0.3,)),
        "kneser_ney": (KneserNeyInterpolated(order, 0.7, vocabulary=vocabulary), (0.7,)),
    }[rule]
    reference.fit(
        [gram[cut:] for gram in nltk_ngrams(text, order) for cut in range(order)]
        for text in TRAINING
    )
    grams = [gram for text in HELD_OUT for gram in nltk_ngrams(text, order)]
    expected = [-reference.logscore(gram[-1], gram[:-1]) * math.log(2) for gram in grams]
    losses = model.losses(HELD_OUT, lambda *event: getattr(model, rule)(*event, *setting))
    assert losses == pytest.approx(expected)
    assert any(map(math.isinf, losses)) == (rule == "unsmoothed")


@pytest.mark.parametrize("history", [(START, START), ("a", "b"), (UNKNOWN, UNKNOWN)])
def test_smoothed_probabilities_add_up_to_one(history):
    model = Ngrams(TRAINING, 3, cutoff=2)
    for rule in (model.add_alpha, model.kneser_ney):
        assert sum(rule(word, history, 0.4) for word in model.vocabulary) == pytest.approx(1)


def test_scoring_teaches_the_model_nothing():
    model = Ngrams(TRAINING, 3, cutoff=2)
    model.losses(HELD_OUT, lambda word, history: model.kneser_ney(word, history, 0.5))
    assert vars(model) == vars(Ngrams(TRAINING, 3, cutoff=2))


def test_generation_follows_the_counts_and_the_limit():
    model = Ngrams([["a", "b"]] * 3 + [["a", "c"]], 2)
    generator = random.Random(0)
    drawn = Counter(" ".join(model.generate(generator, 9)) for _ in range(2000))
    assert set(drawn) == {"a b", "a c"}
    assert drawn["a b"] / 2000 == pytest.approx(0.75, abs=0.03)
    assert model.generate(generator, 1) == ["a"]


def test_bad_settings_are_refused():
    model = Ngrams(TRAINING, 2)
    with pytest.raises(ValueError, match="alpha"):
        model.add_alpha("a", ("b",), 0)
    with pytest.raises(ValueError, match="discount"):
        model.kneser_ney("a", ("b",), 1.5)
    with pytest.raises(ValueError, match="needs a sentence"):
        Ngrams([], 2)


def test_a_repeated_item_lands_in_one_part_only():
    training, validation, test = split_distinct(list(range(50)) * 3, seed=0)
    assert (len(training), len(validation), len(test)) == (40, 5, 5)
    assert sorted(training + validation + test) == list(range(50))
    with pytest.raises(ValueError, match="ten distinct"):
        split_distinct("a" * 20, seed=0)


def test_a_gap_between_texts_of_one_length_is_that_of_their_means():
    first, second = np.random.default_rng(0).random((2, 20, 4))
    means = (first - second).mean(axis=1)
    low, high = stats.norm.interval(0.95, means.mean(), stats.sem(means))
    gap = loss_gap(first.ravel(), second.ravel(), ["abc"] * 20)
    assert gap == pytest.approx({"gap": means.mean(), "low": low, "high": high})


def test_each_kind_of_text_has_its_own_tokens():
    assert plain_words("BERT-based NMT.") == ["bert", "based", "nmt"]
    assert prose_sentences('"Mrs. Grey can\'t go--why?" He left') == [
        ("mrs.", "grey", "can't", "go", "--", "why", "?"),
        ("he", "left"),
    ]
    tokens = tweet_tokens("RT @ A_b .@cd Hi :) # Fun https://example.org/x")
    assert tokens == ("rt", "<user>", ".", "<user>", "hi", ":)", "#fun", "<link>")
