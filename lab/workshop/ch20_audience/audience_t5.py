"""Can a four-bit encoder-decoder learn the same task, and does the adapters' rank matter?

The experiment is that of `audience_causal`, on another model. This one is cheap to train, so we
then change one setting at a time. Those runs are compared on validation, and never see the test.
"""

from dataclasses import replace
from typing import Any

from lab.kit.training.seeds import spread_over
from lab.workshop.ch20_audience import audience_causal
from lab.workshop.ch20_audience.audience_causal import (
    first_step,
    read_splits,
    train_and_test,
    train_only,
)
from shelf import Lab

# T5's names. The first four occur in the encoder, in the decoder and in the attention between them.
TARGETS = ("q", "k", "v", "o", "wi_0", "wi_1", "wo")
RECIPE = replace(
    audience_causal.RECIPE, role="encoder_decoder", targets=TARGETS, learning_rate=2e-3, epochs=3
)
CHANGES = {
    "another seed": replace(RECIPE, seed=1),
    "rank 1": replace(RECIPE, rank=1),
    "rank 32": replace(RECIPE, rank=32),
    "16-bit base": replace(RECIPE, four_bit=False),
}

# The losses have the widest gap between two seeds, from "spread", rounded up to cover the 0.021
# by which another release of torch moved a validation loss. Another seed draws other batches, so
# the steps have the gap between the two releases alone. The probe is in float32, with a margin
# because Adam's first step follows the sign of even the tiniest gradient. The clock and the
# memory are single readings on a shared machine.
PRECISION = {
    "**.validation_loss": 0.025,
    "**.kept_loss": 0.025,
    "**.kept_losses": 0.2,
    "test_losses": 0.2,
    "**.steps": 0.1,
    "**.steps[*].gradient_norm": 2,
    "**.learning_rate": 1e-9,
    "seconds": "30%",
    "processor_seconds": "30%",
    "peak_bytes": "30%",
    "probe": 0.01,
}
VARIES = ["seconds", "processor_seconds", "peak_bytes"]
FINDINGS = """
The validation loss of {name} went from {training.validation_loss[0]:.2f} to \
{training.kept_loss:.2f}.
Another seed reached {changes["another seed"].training.kept_loss:.2f}, and a 16-bit base \
{changes["16-bit base"].training.kept_loss:.2f}.
Rank 1 reached {changes["rank 1"].training.kept_loss:.2f}, and rank 32 reached \
{changes["rank 32"].training.kept_loss:.2f}.
The first adapted answer is {outputs.adapted[0].text:q}
"""


def measure(lab: Lab) -> dict[str, Any]:
    splits = read_splits(lab)
    trial = train_and_test(RECIPE, splits)  # First, so that its peak memory is its own.
    runs = lab.each("changes", CHANGES, lambda name: train_only(CHANGES[name], splits))
    changes = dict(zip(CHANGES, runs, strict=True))
    spread = spread_over([trial["training"], changes["another seed"]["training"]])
    return trial | {"changes": changes, "spread": spread}


def probe(lab: Lab) -> dict[str, Any]:
    return first_step(RECIPE)


if __name__ == "__main__":
    Lab.main(measure, probe)
