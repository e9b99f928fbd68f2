"""What does temperature do to the next token's probabilities, and to the text that is written?

First we hold one set of logits fixed and change only the temperature. Then the small model writes
on from the same prompt under each rule for choosing tokens, once for each of the same seeds.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lab.kit.generation.decoding import continue_side_by_side, continue_text, next_logits
from lab.kit.generation.sampling import (
    draw,
    entropy,
    keep_top_k,
    keep_top_p,
    likeliest_first,
    tokens_holding,
)
from lab.kit.generation.softmax import Floats, softmax
from lab.kit.models import load_model
from shelf import Lab

PROMPT = "The capital of France is"
TEMPERATURES = [0.25, 0.5, 1.0, 1.5, 2.0]
MASS = 0.9
TOP_K = 40
TRIMMED_AT = 1.5
TOP = 8
SEEDS = range(16)
TEXT_TOKENS = 20
LONG_SHOT = 0.001
DRAWS, DRAW_SEEDS = 1000, [0, 0, 1, 2]

# Between float32 and float64 the logits moved by up to 3e-5, the probabilities by 1.3e-6 and the
# entropy by 8e-6 bits. Each entry leaves a margin of ten or more.
PRECISION = {
    "slider.logits": 5e-4,
    "**.probabilities": 1e-4,
    "**.rest": 1e-4,
    "**.entropy": 2e-4,
    "**.holding": "0.05%",  # Deep in the tail, such a change can move the count by a token or two.
    "**.top_k_mass": 1e-4,
    "**.top_token": 1,  # A pin can land on the edge of a token.
    "**.temperature": 0,  # Settings are chosen, not measured.
    "**.mass": 0,
    "long_shot": 0,
    # In float64, four of the 16 texts at T = 1.5 changed, by two long shots each, and none in
    # length. No text changed at T = 0.25, or under either cut.
    "rules[0].long_shots[*]": 0,
    "rules[3].long_shots[*]": 2,
    "rules[5].long_shots[*]": 0,
    "rules[6].long_shots[*]": 0,
    "rules[*].tokens[*]": 0,
    "rules[*].distinct": 0,
}
# The last digits of a logit can move a pin to the next token, and all that follows then differs.
VARIES = ["rules"]

FINDINGS = """
At T = {rows[0].temperature:.2f}, {tokens[0]:q} has {rows[0].probabilities[0]:.1%};
at T = {rows[4].temperature:.2f}, it has {rows[4].probabilities[0]:.1%}.
The entropy goes from {rows[0].entropy:.2f} bits to {rows[4].entropy:.2f}.
Greedy decoding writes {greedy.text:q}.
"""


@dataclass(frozen=True)
class Rule:
    temperature: float
    k: int | None = None
    mass: float | None = None

    def choose(self, generator: np.random.Generator, logits: Floats) -> int:
        probabilities = softmax(logits, self.temperature)
        if self.k:
            probabilities = keep_top_k(probabilities, self.k)
        if self.mass:
            probabilities = keep_top_p(probabilities, self.mass)
        return draw(probabilities, generator)


RULES = {f"T = {t:g}": Rule(t) for t in TEMPERATURES} | {
    f"T = {TRIMMED_AT:g}, top-k": Rule(TRIMMED_AT, k=TOP_K),
    f"T = {TRIMMED_AT:g}, top-p": Rule(TRIMMED_AT, mass=MASS),
}


def at_temperature(logits: Floats, temperature: float) -> dict[str, Any]:
    ranked = np.sort(softmax(logits, temperature))[::-1]
    return {
        "temperature": temperature,
        "probabilities": ranked[:TOP],
        "rest": ranked[TOP:].sum(),
        "entropy": entropy(ranked),
        "holding": tokens_holding(ranked, MASS),
        "top_k_mass": ranked[:TOP_K].sum(),
    }


def for_the_slider(logits: Floats) -> dict[str, Any]:
    """Every logit, small enough for a web page: the likeliest singly, near-equals as one group."""
    starts = np.unique(np.geomspace(1, len(logits), 800).astype(int))[:-1]
    groups = np.split(np.sort(logits)[::-1], starts)
    return {"logits": [round(g.mean(), 5) for g in groups], "counts": [len(g) for g in groups]}


def count_top_token(probabilities: Floats, seed: int) -> dict[str, int]:
    generator, top = np.random.default_rng(seed), probabilities.argmax()
    hits = sum(draw(probabilities, generator) == top for _ in range(DRAWS))
    return {"seed": seed, "draws": DRAWS, "top_token": hits}


def write(lab: Lab, model: Any, tokenizer: Any, name: str) -> dict[str, Any]:
    choosers = [partial(RULES[name].choose, np.random.default_rng(lab.seed(s))) for s in SEEDS]
    texts = continue_side_by_side(model, tokenizer, PROMPT, TEXT_TOKENS, choosers)
    return {
        "name": name,
        "texts": [text.text for text in texts],
        "distinct": len({text.text for text in texts}),
        "tokens": [len(text.tokens) for text in texts],
        "long_shots": [sum(p < LONG_SHOT for p in text.probabilities) for text in texts],
    }


def measure(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    logits = next_logits(model, tokenizer, PROMPT)
    return {
        "prompt": PROMPT,
        "vocabulary": len(logits),
        "mass": MASS,
        "top_k": TOP_K,
        "long_shot": LONG_SHOT,
        "text_limit": TEXT_TOKENS,
        "tokens": [tokenizer.decode([i]) for i in likeliest_first(logits)[:TOP]],
        "rows": [at_temperature(logits, temperature) for temperature in TEMPERATURES],
        "slider": for_the_slider(logits),
        "draws": [count_top_token(softmax(logits), seed) for seed in DRAW_SEEDS],
        "greedy": continue_text(model, tokenizer, PROMPT, 3 * TEXT_TOKENS),
        "rules": lab.each("writing", RULES, partial(write, lab, model, tokenizer)),
    }


def probe(lab: Lab) -> dict[str, Any]:
    logits = next_logits(*load_model("small"), PROMPT)
    return {"warm": at_temperature(logits, 1.0), "draws": [count_top_token(softmax(logits), 0)]}


if __name__ == "__main__":
    Lab.main(measure, probe)
