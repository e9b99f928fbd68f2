from functools import partial

import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.utils.data import DataLoader

from lab.workshop.ch21_lstm.char_lstm import (
    ALPHABET,
    IGNORED,
    CharLSTM,
    StackedLSTM,
    Windows,
    encode,
    evaluate,
    train_epoch,
    whole_names,
)
from lab.workshop.ch21_lstm.name_writing import describe_names, write_names

NAMES = ["stegosaurus", "mei", "triceratops"]


def small_model(dropout=0.5):
    torch.manual_seed(0)
    return CharLSTM(width=16, dropout=dropout)


def fixed_model(chances):
    """A model that gives these probabilities whatever it has read."""
    model = small_model()
    with torch.no_grad():
        model.head.weight.zero_()
        model.head.bias.copy_(torch.tensor([chances.get(c, 0.0) for c in ALPHABET]).log())
    return model


def spell(ids):
    return "".join("_" if i == IGNORED else ALPHABET[i] for i in ids)


def test_windows_stay_inside_one_name_and_targets_are_one_step_on():
    assert [tuple(map(spell, pair)) for pair in Windows(NAMES[:2], 10)] == [
        ("<stegosaur", "stegosauru"),
        ("stegosauru", "tegosaurus"),
        ("tegosaurus", "egosaurus>"),
        ("<mei>>>>>>", "mei>______"),
    ]


@pytest.mark.parametrize("layers", [2, 3])
def test_the_stack_gives_the_library_s_outputs_and_gradients_with_dropout_on(layers):
    found = []
    for kind in (StackedLSTM, partial(torch.nn.LSTM, batch_first=True)):
        torch.manual_seed(0)
        lstm = kind(5, 8, layers, dropout=0.5)
        outputs, state = lstm(torch.randn(4, 6, 5), tuple(torch.randn(2, layers, 4, 8)))
        found.append([outputs, state, torch.autograd.grad(outputs.sum(), list(lstm.parameters()))])
    torch.testing.assert_close(*found)


def test_no_layer_uses_the_built_in_dropout_whose_gradients_are_wrong_on_mps():
    layers = [each for each in small_model().modules() if isinstance(each, torch.nn.LSTM)]
    assert [layer.dropout for layer in layers] == [0, 0]


def test_evaluation_has_no_dropout_no_padding_and_no_memory_of_other_names():
    model = small_model().train()
    together = evaluate(model, whole_names(NAMES))
    alone = [
        functional.cross_entropy(
            model.eval()(torch.tensor([encode("<" + name)]))[0][0],
            torch.tensor(encode(name + ">")),
            reduction="none",
        )
        for name in NAMES
    ]
    torch.testing.assert_close(together, torch.cat(alone))


def test_an_epoch_weighs_every_target_alike_and_resets_the_state():
    model, windows = small_model(dropout=0), Windows(NAMES, 10)
    still = torch.optim.SGD(model.parameters(), lr=0)
    loss, lengths = train_epoch(model, still, DataLoader(windows, 3), clip=5)
    assert (len(windows), len(lengths)) == (7, 3)
    assert loss == pytest.approx(evaluate(model, windows).mean().item(), abs=1e-6)


def test_clipping_sets_the_length_of_a_step():
    model = small_model()
    before = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    _, [length] = train_epoch(model, optimizer, DataLoader(Windows(NAMES, 10), 64), clip=0.01)
    step = torch.nn.utils.parameters_to_vector(model.parameters()).detach() - before
    assert length > 0.1
    assert step.norm().item() == pytest.approx(0.01, rel=1e-3)


def test_carrying_the_state_equals_reading_the_name_again():
    model = small_model().eval()
    with torch.no_grad():
        for weights in model.parameters():
            weights *= 8  # Large weights make the choice depend on letters long past.
        model.head.bias[encode(">")] = -100
    expected = "ste"
    for _ in range(12):
        expected += ALPHABET[model(torch.tensor([encode("<" + expected)]))[0][0, -1].argmax()]
    written = write_names(model.train(), np.random.default_rng(0), "ste", limit=12, top_k=1)
    assert written == [expected]
    assert len(set(expected[3:])) > 1


@pytest.mark.parametrize(
    ("chances", "limit", "expected"),
    [({">": 1}, 5, "t>"), ({"a": 1}, 0, "t"), ({"a": 1}, 1, "ta"), ({"a": 1}, 3, "taaa")],
)
def test_the_stop_mark_and_the_limit_hold_from_the_first_character(chances, limit, expected):
    generator = np.random.default_rng(0)
    assert write_names(fixed_model(chances), generator, "t", limit=limit) == [expected]


def test_top_k_and_temperature_reshape_the_draws():
    model = fixed_model({"a": 0.6, "b": 0.3, "c": 0.1})
    options = {"count": 2000, "limit": 1, "temperature": 0.5, "top_k": 2}
    drawn = write_names(model, np.random.default_rng(0), **options)
    assert set(drawn) == {"a", "b"}
    assert drawn.count("a") / 2000 == pytest.approx(0.36 / (0.36 + 0.09), abs=0.03)


@pytest.mark.parametrize("prefix", ["Rex", "a>", "<a"])
def test_a_bad_prefix_is_refused_by_name(prefix):
    with pytest.raises(ValueError, match=prefix):
        write_names(small_model(), np.random.default_rng(0), prefix)


def test_names_are_counted_as_new_repeated_or_failed():
    found = describe_names(["mei>", "mei>", "asaurus>", "<ososos"], {"mei"})
    del found["new_interval"]
    quarters = dict.fromkeys(["new", "saurus", "unfinished", "stutters", "stray_mark"], 0.25)
    assert found == quarters | {"distinct": 0.75, "length": 5}
