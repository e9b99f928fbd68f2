"""Change the test split alone: the test scores must move, and nothing fitted or chosen may."""

import random
from types import SimpleNamespace

import torch

from lab.kit.training.held_out import split_distinct
from lab.workshop.ch21_lstm import lstm
from lab.workshop.ch22_ngrams import ngrams


def made_up(count, alphabet, seed):
    generator = random.Random(seed)
    return [tuple(generator.choices(alphabet, k=generator.randint(5, 12))) for _ in range(count)]


def with_each_test_split(monkeypatch, module, texts, measure):
    training, validation, test = split_distinct(texts, seed=0)
    for changed in (test, [text[::-1] + text[:2] for text in test]):
        monkeypatch.setattr(
            module, "split_distinct", lambda *_, test=changed, **__: (training, validation, test)
        )
        yield measure()


def test_a_repeated_name_lands_in_one_split_only():
    names = ["".join(letters) for letters in made_up(50, "abc", 0)]
    parts = split_distinct(names * 3, seed=0)
    assert sorted(name for part in parts for name in part) == sorted(set(names))


def test_no_test_sentence_reaches_the_counts_or_the_smoothing(monkeypatch):
    monkeypatch.setattr(ngrams, "DRAWS", 20)
    texts = made_up(200, "abcdefg", 1)
    first, second = with_each_test_split(
        monkeypatch, ngrams, texts, lambda: ngrams.study(texts, set("abcdefg"))
    )
    assert first["test"] != second["test"]
    for fitted in ("vocabulary", "training_perplexity", "alpha", "orders", "samples"):
        assert first[fitted] == second[fitted]


def test_no_test_name_reaches_the_lstm_or_its_choice_of_epoch(monkeypatch, tmp_path):
    names = ["".join(letters) for letters in made_up(30, "aeiourst", 2)]
    monkeypatch.setattr(lstm.dinosaurs, "load", names.copy)
    monkeypatch.setattr(lstm, "scratch_file", tmp_path.joinpath)
    for setting, value in {"EPOCHS": 2, "SEEDS": (0, 1), "NAMES": 4, "LIMIT": 16}.items():
        monkeypatch.setattr(lstm, setting, value)
    lab = SimpleNamespace(
        seed=torch.manual_seed, each=lambda _, items, work: list(map(work, items))
    )
    first, second = with_each_test_split(monkeypatch, lstm, names, lambda: lstm.measure(lab))
    assert first["runs"][0]["test"]["loss"] != second["runs"][0]["test"]["loss"]
    assert first["counting"]["order"] == second["counting"]["order"]
    for fitted in ("history", "best_epoch", "longest_gradient", "prefixes"):
        assert first["runs"][0][fitted] == second["runs"][0][fitted]
