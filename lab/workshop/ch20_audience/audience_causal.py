"""Can a four-bit causal model learn to answer for a child, a student or an expert?

The model's weights are frozen in NF4, and LoRA adapters are trained on model-written answers to
some of Dolly's questions. It then answers the test cases three ways: with its adapters, without
them, and with a plain request instead. This lab keeps the raw outputs, and `audience` scores them.
"""

import time
from dataclasses import replace
from typing import Any

import torch

from lab.kit.datasets import dolly
from lab.kit.generation.decoding import in_chat_template
from lab.kit.roster import roster_entry
from lab.kit.training.scratch import scratch_file
from lab.kit.training.seeds import spread_over
from lab.workshop.ch20_audience.adapters import Recipe, base_digest, load_adaptable
from lab.workshop.ch20_audience.audience_task import LEVELS, Example, load_splits, request, template
from lab.workshop.ch20_audience.costs import base_bytes, peak_bytes, sizes, timed
from lab.workshop.ch20_audience.fine_tuning import answer_losses, fine_tune, write
from shelf import Lab

# The four attention matrices and the three of the MLP, as Llama-style models name them.
TARGETS = ("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj")
RECIPE = Recipe("medium", TARGETS, learning_rate=1e-3, epochs=2, rank=8, scale=2, batch=10)
REPLY_TOKENS = 60
THREADS = 2  # Another number of threads would add up in another order, and round differently.

# The losses have the widest gap between two seeds, from "spread", rounded up. Another seed draws
# other batches, so the steps have the gap between two releases of torch on one seed instead.
# The clock and the memory are single readings on a shared machine.
PRECISION = {
    "**.validation_loss": 0.04,
    "**.kept_loss": 0.04,
    "**.kept_losses": 0.4,
    "test_losses": 0.4,
    "**.steps": 0.02,
    "**.learning_rate": 1e-9,
    "seconds": "30%",
    "processor_seconds": "30%",
    "peak_bytes": "30%",
    "probe": 0.01,
}
VARIES = ["seconds", "processor_seconds", "peak_bytes"]
FINDINGS = """
{name} trained {training.adapter_values:,d} values in {seconds.training:.0f} s.
Its validation loss went from {training.validation_loss[0]:.2f} to {training.kept_loss:.2f}.
The first adapted answer is {outputs.adapted[0].text:q}
"""

Splits = dict[str, list[Example]]


def read_splits(lab: Lab) -> Splits:
    answers, cases = lab.input("audience_answers.jsonl"), lab.input("audience_cases.jsonl")
    return load_splits(answers, cases, dolly.open_questions())


def losses_by_level(model: Any, tokenizer: Any, cases: list[Example]) -> dict[str, list[float]]:
    """Each reference's loss under every level's label. Its own should suit it best."""
    return {
        level: answer_losses(model, tokenizer, [replace(case, level=level) for case in cases])
        for level in LEVELS
    }


def train_and_test(recipe: Recipe, splits: Splits) -> dict[str, Any]:
    torch.set_num_threads(THREADS)
    model, tokenizer = load_adaptable(recipe)
    seconds: dict[str, float] = {}

    # Train the adapters, and keep the epoch that is best on validation.
    frozen = base_digest(model)
    with timed(model, seconds, "training"):
        training = fine_tune(model, tokenizer, recipe, splits["train"], splits["validation"])
    saved = scratch_file(f"audience-{recipe.role}")
    model.save_pretrained(saved, save_embedding_layers=False)

    # Put each test case in the template that was trained on, and in plain words.
    cases, encoder_decoder = splits["test"], model.config.is_encoder_decoder
    templated = [template(case, encoder_decoder) for case in cases]
    asked = [request(case) for case in cases]
    if not encoder_decoder:
        asked = [in_chat_template(tokenizer, message) for message in asked]

    # Test once, with the adapters and without.
    with timed(model, seconds, "testing"):
        outputs = {"adapted": write(model, tokenizer, templated, REPLY_TOKENS)}
        losses = {"adapted": losses_by_level(model, tokenizer, cases)}
        with model.disable_adapter():
            outputs["base"] = write(model, tokenizer, templated, REPLY_TOKENS)
            outputs["prompted"] = write(model, tokenizer, asked, REPLY_TOKENS)
            losses["base"] = losses_by_level(model, tokenizer, cases)
    return {
        "name": roster_entry(recipe.role)["name"],
        "recipe": recipe,
        "limit": REPLY_TOKENS,
        "prompts": {"template": templated[0], "request": asked[0]},
        "training": training,
        "base_unchanged": base_digest(model) == frozen,
        **sizes(model, saved),
        "peak_bytes": peak_bytes(),
        "seconds": seconds,
        "processor_seconds": time.process_time(),
        "test_losses": losses,
        "outputs": outputs,
    }


def train_only(recipe: Recipe, splits: Splits) -> dict[str, Any]:
    """A run to compare on validation. It never sees the test."""
    model, tokenizer = load_adaptable(recipe)
    training = fine_tune(model, tokenizer, recipe, splits["train"], splits["validation"])
    return {"recipe": recipe, "base_bytes": base_bytes(model), "training": training}


def measure(lab: Lab) -> dict[str, Any]:
    splits = read_splits(lab)
    trial = train_and_test(RECIPE, splits)  # First, so that its peak memory is its own.
    again = train_only(replace(RECIPE, seed=1), splits)
    return trial | {"spread": spread_over([trial["training"], again["training"]])}


def first_step(recipe: Recipe) -> dict[str, Any]:
    """The loss on two short answers before and after one update, in float32."""
    two = [
        Example("probe", "What is a kite?", "child", "It is a toy that flies on a string."),
        Example("probe", "What is a kite?", "expert", "A kite is a tethered aerofoil."),
    ]
    run = train_only(replace(recipe, epochs=1, dtype="float32"), {"train": two, "validation": two})
    return {"losses": run["training"]["validation_loss"]}


def probe(lab: Lab) -> dict[str, Any]:
    return first_step(replace(RECIPE, role="small"))


if __name__ == "__main__":
    Lab.main(measure, probe)
