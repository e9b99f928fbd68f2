"""Can a four-bit causal model learn to answer for a child, a student or an expert?

The model's weights are frozen in NF4, and LoRA adapters are trained on model-written answers to
some of Dolly's questions. It then answers the test cases three ways: without its adapters, with
a plain request instead, and with them. This lab keeps the raw outputs; `audience` scores them.
"""

from dataclasses import replace
from typing import Any

from lab.kit.datasets import dolly
from lab.workshop.ch20_audience.adapters import Recipe
from lab.workshop.ch20_audience.audience_task import load_splits
from lab.workshop.ch20_audience.audience_trial import first_step, run_trial
from shelf import Lab

# The four attention matrices and the three of the MLP, as Llama-style models name them.
TARGETS = ("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj")
RECIPE = Recipe("medium", TARGETS, learning_rate=1e-3, epochs=2)
REPLY_TOKENS = 60

# The spreads were measured on the cheaper model: see `audience_t5`. The clock and the memory
# are single readings on a shared machine.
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


def measure(lab: Lab) -> dict[str, Any]:
    answers, cases = lab.input("audience_answers.jsonl"), lab.input("audience_cases.jsonl")
    return run_trial(RECIPE, load_splits(answers, cases, dolly.open_questions()), REPLY_TOKENS)


def probe(lab: Lab) -> dict[str, Any]:
    return first_step(replace(RECIPE, role="small"))


if __name__ == "__main__":
    Lab.main(measure, probe)
