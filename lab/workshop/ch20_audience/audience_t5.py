"""Can a four-bit encoder-decoder learn the same task, and does the adapters' rank matter?

The protocol is that of `audience_causal`. This model is cheap to train, so we then change one
setting at a time. Those runs are compared on the validation questions and never see the test.
"""

from dataclasses import replace
from typing import Any

from lab.kit.datasets import dolly
from lab.workshop.ch20_audience.adapters import Recipe, fine_tune, load_adaptable
from lab.workshop.ch20_audience.audience_task import Example, load_splits
from lab.workshop.ch20_audience.audience_trial import base_bytes, first_step, run_trial
from shelf import Lab

# T5's names. The first four occur in the encoder, in the decoder and in the attention between them.
TARGETS = ("q", "k", "v", "o", "wi_0", "wi_1", "wo")
RECIPE = Recipe("encoder_decoder", TARGETS, learning_rate=2e-3, epochs=3)
CHANGES = {
    "another seed": replace(RECIPE, seed=1),
    "rank 1": replace(RECIPE, rank=1),
    "rank 32": replace(RECIPE, rank=32),
    "16-bit base": replace(RECIPE, four_bit=False),
}
REPLY_TOKENS = 60

# Float32 in place of bfloat16 moved the probe's mean loss by 0.03. Another seed moved the mean
# validation loss by up to 0.02 and one answer's by up to 0.19. The probe is in float32, with a
# margin because Adam's first step follows the sign of even the tiniest gradient. The clock and
# the memory are single readings on a shared machine.
PRECISION = {
    "**.validation_loss": 0.05,
    "**.kept_loss": 0.05,
    "**.kept_losses": 0.2,
    "test_losses": 0.2,
    "**.steps": 0.2,
    "**.learning_rate": 1e-9,
    "seconds": "30%",
    "processor_seconds": "30%",
    "peak_bytes": "30%",
    "probe": 0.01,
}
VARIES = ["seconds", "processor_seconds", "peak_bytes", "outputs", "**.steps"]


def train_only(recipe: Recipe, splits: dict[str, list[Example]]) -> dict[str, Any]:
    model, tokenizer = load_adaptable(recipe)
    training = fine_tune(model, tokenizer, recipe, splits["train"], splits["validation"])
    return {"recipe": recipe, "base_bytes": base_bytes(model), "training": training}


def measure(lab: Lab) -> dict[str, Any]:
    answers, cases = lab.input("audience_answers.jsonl"), lab.input("audience_cases.jsonl")
    splits = load_splits(answers, cases, dolly.open_questions())
    trial = run_trial(RECIPE, splits, REPLY_TOKENS)  # First, so that its peak memory is its own.
    changed = lab.each("changes", CHANGES, lambda name: train_only(CHANGES[name], splits))
    return trial | {"changes": dict(zip(CHANGES, changed, strict=True))}


def probe(lab: Lab) -> dict[str, Any]:
    return first_step(RECIPE)


if __name__ == "__main__":
    Lab.main(measure, probe)
