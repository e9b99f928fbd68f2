"""Our own losses, trainer and optimizers against torch, and the SST-2 pipeline."""

import os
from functools import partial

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.nn import functional
from torch.testing import assert_close

from lab.kit.datasets import sst2
from lab.kit.datasets.sst2 import Review
from lab.kit.training import primitives
from lab.kit.training.bag_of_words import Bags, commonest, pairs, to_bags, without_overlap, words
from lab.kit.training.logistic import initial_weights, shrink, train
from lab.workshop.ch17_logistic_regression import descent, optimizers, sentiment
from lab.workshop.ch24_one_experiment import word_pairs

real_data = pytest.mark.skipif(not os.getenv("LAB_DATA"), reason="LAB_DATA names no data folder")


def made_up_bags(size, seed):
    generator = np.random.RandomState(seed)
    counts = generator.poisson(0.5, (size, 6)).astype(float)
    return Bags(csr_array(counts), generator.randint(2, size=size).astype(float))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_values_and_derivatives_match_the_library_at_zero_and_at_the_extremes(dtype):
    z = torch.tensor([-1000, -20, -1, 0, 0, 2, 20, 1000], dtype=dtype, requires_grad=True)
    classes = torch.tensor([1, 1, 0, 0, 1, 1, 0, 0])
    labels, two = classes.to(dtype), torch.stack([torch.zeros_like(z), z], dim=-1)
    loss = functional.binary_cross_entropy_with_logits(z, labels, reduction="none")
    for ours, theirs in [
        (primitives.sigmoid(z), z.sigmoid()),
        (primitives.softmax(two)[:, 1], z.sigmoid()),
        (primitives.sigmoid_loss(z, labels), loss),
        (primitives.softmax_loss(two, classes), loss),
    ]:
        assert_close(ours, theirs)
        assert_close(*(torch.autograd.grad(f.sum(), z, retain_graph=True) for f in (ours, theirs)))


@pytest.mark.parametrize(("l1", "proximal"), [(0, False), (0.05, False), (0.05, True)])
def test_training_matches_autograd_batch_by_batch(l1, proximal):
    bags, held_out = made_up_bags(23, 0), made_up_bags(9, 1)
    run = train(bags, held_out, rate=0.3, batch=10, epochs=2, seed=4, l1=l1, proximal=proximal)

    x, y = torch.tensor(bags.counts.toarray()), torch.tensor(bags.labels)
    w, b = (torch.zeros(size, dtype=torch.float64, requires_grad=True) for size in (6, 1))
    optimizer, shuffler = torch.optim.SGD([w, b], lr=0.3), np.random.RandomState(4)
    loss, expected = functional.binary_cross_entropy_with_logits, [w.detach().clone()]
    for _ in range(2):
        for rows in torch.tensor(shuffler.permutation(23)).split(10):
            optimizer.zero_grad()
            (loss(x[rows] @ w + b, y[rows]) + (0 if proximal else l1) * w.abs().sum()).backward()
            optimizer.step()
            if proximal:
                w.data = functional.softshrink(w.data, 0.3 * l1)
            expected.append(w.detach().clone())

    assert_close(run.history, expected)
    assert run.epochs[-1]["penalty"] == pytest.approx(l1 * w.abs().sum().item())
    for split, (counts, labels) in {"train": bags, "validation": held_out}.items():
        z, labels = torch.tensor(counts.toarray()) @ w + b, torch.tensor(labels)
        accuracy = (z.sigmoid().round() == labels).double().mean().item()
        scores = {"loss": loss(z, labels).item(), "accuracy": accuracy}
        assert run.epochs[-1][split] == pytest.approx(scores)


def test_the_proximal_step_gives_zero_up_to_and_at_the_threshold():
    weights = torch.tensor([-0.75, -0.25, 0.125, 0.25, 1])
    assert shrink(weights, 0.25).tolist() == [-0.5, 0, 0, 0, 0.75]


def test_a_supplied_start_is_used_and_left_alone():
    start, bags = torch.full((6,), 0.5, dtype=torch.float64), made_up_bags(8, 0)
    run = train(bags, bags, rate=1, batch=8, epochs=1, start=start)
    assert run.history[0].tolist() == start.tolist() == [0.5] * 6 != run.model.weights.tolist()


def test_a_random_start_is_small_and_seeded():
    first, again, other = (initial_weights("random", 10_000, seed) for seed in (1, 1, 2))
    assert first.std().item() == pytest.approx(0.01, rel=0.05)
    assert first.equal(again) and not first.equal(other)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"start": "ones"}, "not 'ones'"),
        ({"start": np.zeros(6)}, "or a tensor"),
        ({"start": torch.zeros(6, 1)}, r"shape \(6,\)"),
        ({"start": torch.full((6,), torch.nan)}, "finite"),
        ({"rate": 0}, "rate > 0"),
        ({"l1": -1}, "l1 >= 0"),
        ({"batch": 0}, "batch >= 1"),
    ],
)
def test_bad_settings_are_refused(setting, message):
    bags = made_up_bags(8, 0)
    with pytest.raises(ValueError, match=message):
        train(bags, bags, **{"rate": 1, "batch": 8, "epochs": 1} | setting)


@pytest.mark.parametrize("surface", [descent.bowl, descent.camel])
@pytest.mark.parametrize(
    ("name", "library"),
    [
        ("GD", torch.optim.SGD),
        ("Momentum", partial(torch.optim.SGD, momentum=0.9)),
        ("AdaGrad", partial(torch.optim.Adagrad, eps=1e-8)),
        ("Adam", torch.optim.Adam),
    ],
)
def test_each_optimizer_follows_the_librarys_path(surface, name, library):
    run = optimizers.descend(surface, (-2, -1.5), optimizers.RULES[name](), 0.01, 30)
    point = torch.tensor([-2, -1.5], dtype=torch.float64, requires_grad=True)
    optimizer = library([point], lr=0.01)
    assert len(run.points) == 31 and not run.diverged
    for ours, loss in zip(run.points, run.losses, strict=True):
        assert ours == pytest.approx(point.tolist(), abs=1e-9)
        assert loss == pytest.approx(surface(point).item(), abs=1e-9)
        optimizer.zero_grad()
        surface(point).backward()
        optimizer.step()


def test_the_camel_has_its_published_minimum():
    assert descent.camel(torch.tensor([0.0898, -0.7126])).item() == pytest.approx(-1.0316, abs=1e-4)


@pytest.mark.parametrize(("rate", "diverged"), [(0.24, False), (0.3, True)])
def test_descent_on_the_bowl_diverges_past_a_quarter(rate, diverged):
    run = optimizers.descend(descent.bowl, (-2, -1.5), optimizers.GradientDescent(), rate, 100)
    assert run.diverged == diverged


def test_words_and_pairs():
    text = "Re-made:\tis n't CRÈME, 2 (ok) !?"
    assert words(text) == ["re", "made", "is", "nt", "crme,", "2", "ok", "!?"]
    assert pairs("not so-good") == ["not so", "so good"]


def test_a_bag_counts_known_words_and_may_be_empty():
    vocabulary = commonest([Review("c b b", 1), Review("a", 0)], 2)
    bags = to_bags([Review("b a b c", 1), Review("new", 0)], vocabulary)
    assert vocabulary == ["b", "a"]
    assert bags.counts.toarray().tolist() == [[2, 1], [0, 0]]
    assert bags.labels.tolist() == [1, 0]


def test_overlap_is_judged_by_the_words_that_the_model_sees():
    training = [Review("well-made ;", 1), Review("made well", 1)]
    assert without_overlap(training, [Review("Well made", 0)]) == training[1:]


def test_sst2_is_the_same_by_either_route(tmp_path, monkeypatch):
    path = tmp_path / "sst2" / "stsa.binary.dev"
    path.parent.mkdir()
    path.write_text("0 rancid crème .\n1 2 fine hours\n", encoding="utf-8")
    monkeypatch.setenv("LAB_DATA", str(tmp_path))
    local = sst2.load("validation")
    monkeypatch.delenv("LAB_DATA")
    monkeypatch.setattr(sst2, "download", lambda url: path.parent / url.rpartition("/")[2])
    assert local == sst2.load("validation")
    assert local == [Review("rancid crème .", 0), Review("2 fine hours", 1)]
    path.write_text("1 fine\ngood film\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"stsa.binary.dev:2: expected 0 or 1"):
        sst2.load("validation")


class SeedsOnly:
    def seed(self, seed):
        return seed


def made_up_reviews(size, seed):
    generator = np.random.RandomState(seed)
    texts = [
        " ".join(generator.choice(["bad", "best", "camera", "not", "a", "film"], 8))
        for _ in range(size)
    ]
    return [Review(text, int(text.count("best") > text.count("bad"))) for text in texts]


@pytest.mark.parametrize(
    ("lab", "fitted", "tested"),
    [
        (
            sentiment,
            lambda r: [r[key] for key in ("grid", "starts", "penalties", "chosen", "words")],
            lambda r: r["test"]["accuracy"],
        ),
        (
            word_pairs,
            lambda r: [(a["tuning"], a["rate"], a["parameters"]) for a in r["arms"].values()],
            lambda r: r["arms"]["words"]["accuracy"],
        ),
    ],
)
def test_the_test_set_reaches_neither_fitting_nor_choosing(lab, fitted, tested, monkeypatch):
    splits = {name: made_up_reviews(40, seed) for seed, name in enumerate(sst2.FILES)}
    monkeypatch.setattr(sst2, "load", splits.get)
    monkeypatch.setattr(lab, "EPOCHS", 3)
    before = lab.measure(SeedsOnly())
    # Wrong labels, a new word, and one test sentence planted in the training set.
    splits["test"] = [Review(f"{r.text} unseen", 1 - r.label) for r in splits["test"]]
    splits["train"].append(splits["test"][0])
    after = lab.measure(SeedsOnly())
    assert fitted(after) == fitted(before)
    assert tested(after) == pytest.approx(1 - tested(before)) != tested(before)


@real_data
def test_the_real_splits_have_their_published_sizes_and_are_kept_apart():
    assert [len(sst2.load(split)) for split in sst2.FILES] == [6920, 872, 1821]
    vocabularies, training, validation, test = word_pairs.prepare()
    assert {r.text for r in training}.isdisjoint(r.text for r in validation + test)
    assert set(vocabularies["words"]) <= {word for r in training for word in words(r.text)}
