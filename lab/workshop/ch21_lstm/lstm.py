"""Can a network that reads one letter at a time invent dinosaur names?

We train a character LSTM, compare it with counting on names that neither has seen, and let it
write under several decoding rules. A second seed shows how much is the luck of training.
"""

from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

from lab.kit.datasets import dinosaurs
from lab.kit.devices import choose_device
from lab.kit.training.held_out import loss_gap, split_distinct
from lab.kit.training.ngrams import Ngrams
from lab.kit.training.scratch import scratch_file
from lab.kit.training.seeds import spread_over
from lab.workshop.ch21_lstm.char_lstm import (
    ALPHABET,
    STOP,
    CharLSTM,
    Windows,
    evaluate,
    target_losses,
    train_epoch,
    whole_names,
)
from lab.workshop.ch21_lstm.name_writing import describe_names, write_names
from shelf import Lab

WINDOW, BATCH, EPOCHS, RATE, CLIP = 10, 64, 10, 0.001, 5
SEEDS = (0, 1)
ORDERS, DISCOUNT = range(1, 7), 0.75
NAMES, LIMIT = 500, 30
RULES: dict[str, dict[str, Any]] = {
    "Greedy": {"top_k": 1},
    "Top-k, k = 2": {"top_k": 2},
    "Top-k, k = 5": {"top_k": 5},
    "Temperature 0.5": {"temperature": 0.5},
    "Plain sampling": {},
    "Temperature 2": {"temperature": 2.0},
}
PREFIXES = ("t", "mega", "velo", "zq", "tyrannosaurus")

# Another device draws other dropout masks, which is as good as another seed. So each entry for
# a run is the widest gap between our two seeds, from "spread", rounded up.
PRECISION = {
    "**.history": 0.05,
    "**.longest_gradient": 0.2,
    "runs[*].test": 0.031,
    "spread.test": 0.031,
    "**.mistakes": 0.025,
    "**.mistakes.state_leaked": 0.3,
    "**.rules": 0.01,
    "**.rules.*.new": 0.012,
    "**.rules.*.new_interval": 0.02,
    "**.rules.*.distinct": 0.06,
    "**.rules.*.saurus": 0.1,
    "**.rules.*.length": 2.1,
    "counting": 1e-9,  # Exact counts.
    "real_names": 1e-9,
    "probe": 1e-4,  # Float32 rounding; it did not move under another CPU instruction set.
}
VARIES = ["runs[*].rules.*.first", "runs[*].prefixes.*.sampled"]
FINDINGS = """
On the test names, the LSTM's loss is {runs[0].test.loss:.2f} nats a character, and \
{runs[1].test.loss:.2f} from another seed.
Counting runs of {counting.order} letters gives {counting.loss:.2f}, and single letters \
{counting.letters_alone:.2f}.
Of {settings.names} names sampled plainly, {runs[0].rules["Plain sampling"].new:.1%} are new.
The first are {runs[0].rules["Plain sampling"].first:q}.
"""


def train(model: CharLSTM, training: Windows, validation: Windows) -> dict[str, Any]:
    """Leaves the model as it was at its lowest validation loss."""
    optimizer = torch.optim.Adam(model.parameters(), lr=RATE)
    batches = DataLoader(training, BATCH, shuffle=True)
    history, weights, lengths = [], [], []
    for _ in range(EPOCHS):
        loss, gradients = train_epoch(model, optimizer, batches, CLIP)
        history.append({"training": loss, "validation": evaluate(model, validation).mean().item()})
        weights.append(deepcopy(model.state_dict()))
        lengths += gradients
    best = np.argmin([epoch["validation"] for epoch in history])
    model.load_state_dict(weights[best])
    return {
        "history": history,
        "best_epoch": best + 1,
        "updates": len(lengths),
        "clipped": sum(length > CLIP for length in lengths),
        "longest_gradient": max(lengths),
    }


@torch.no_grad()
def mistakes(model: CharLSTM, names: Windows) -> dict[str, Any]:
    """The loss on whole names, scored properly and then with one slip at a time."""
    ids = names.inputs
    losses = {"proper": evaluate(model, names).mean()}
    _, state = model(ids.roll(1, dims=0)[:, :5])  # Part of the way through another name.
    logits = {
        "state_leaked": model(ids, state)[0],
        "state_dropped": model(ids.reshape(-1, 1))[0].reshape(*ids.shape, -1),
        "dropout_on": model.train()(ids)[0],
    }
    return losses | {slip: target_losses(z, names.targets).mean() for slip, z in logits.items()}


def writing(model: CharLSTM, training: list[str], seed: int) -> dict[str, Any]:
    write = partial(write_names, model, np.random.default_rng(seed), limit=LIMIT)
    written = {rule: write(count=NAMES, **settings) for rule, settings in RULES.items()}
    return {
        "rules": {
            rule: describe_names(names, set(training)) | {"first": ", ".join(names[:4])}
            for rule, names in written.items()
        },
        "prefixes": {
            prefix: {"greedy": write(prefix, top_k=1)[0], "sampled": ", ".join(write(prefix, 3))}
            for prefix in PREFIXES
        },
    }


def counting_losses(model: Ngrams, names: list[str]) -> list[float]:
    return model.losses(names, partial(model.kneser_ney, discount=DISCOUNT))


def measure(lab: Lab) -> dict[str, Any]:
    listed = dinosaurs.load()
    training, validation, test = split_distinct(listed, seed=0)
    windows, held_out = Windows(training, WINDOW), Windows(validation, WINDOW)
    counters = [Ngrams(training, order) for order in ORDERS]
    counter = min(counters, key=lambda model: np.mean(counting_losses(model, validation)))
    baseline = counting_losses(counter, test)

    def run(seed: int) -> dict[str, Any]:
        lab.seed(seed)
        model = CharLSTM().to(choose_device())
        result = train(model, windows, held_out)
        torch.save(model.state_dict(), scratch_file(f"lstm-seed-{seed}.pt"))
        losses = evaluate(model, whole_names(test)).numpy()
        result["test"] = {"loss": losses.mean()} | loss_gap(losses, baseline, test)
        result["mistakes"] = mistakes(model, whole_names(validation))
        return result | writing(model, training, seed)

    runs = lab.each("training", SEEDS, run)
    stops = (windows.targets == ALPHABET.index(STOP)).sum(dim=0)
    return {
        "settings": {"batch": BATCH, "epochs": EPOCHS, "names": NAMES, "limit": LIMIT},
        "listed": len(listed),
        "names": {"training": len(training), "validation": len(validation), "test": len(test)},
        "windows": {"training": len(windows), "validation": len(held_out), "stops": stops},
        "alphabet": len(ALPHABET),
        "parameters": sum(weights.numel() for weights in CharLSTM().parameters()),
        "counting": {
            "order": counter.order,
            "loss": np.mean(baseline),
            "letters_alone": np.mean(counting_losses(counters[0], test)),
        },
        "real_names": describe_names([name + STOP for name in validation], set(training)),
        "runs": runs,
        "spread": spread_over(runs),
    }


def probe(lab: Lab) -> dict[str, Any]:
    # No dropout, whose random draws differ between devices.
    model = CharLSTM(dropout=0).to(choose_device())
    batches = DataLoader(Windows(["stegosaurus", "triceratops", "minmi"], WINDOW), 4)
    optimizer = torch.optim.Adam(model.parameters(), lr=RATE)
    return {"losses": [train_epoch(model, optimizer, batches, CLIP)[0] for _ in range(3)]}


if __name__ == "__main__":
    Lab.main(measure, probe)
