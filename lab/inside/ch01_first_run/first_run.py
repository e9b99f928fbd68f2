"""What does it take to run a language model on an ordinary computer, and what does it say?

We weigh the small model's files, time how long it takes to load and to write, and keep its greedy
reply to each of a few questions. The questions were fixed before any reply was seen.
"""

import time
from typing import Any

from lab.kit.devices import synchronise
from lab.kit.generation.decoding import continue_text, end_tokens, greedy, in_chat_template
from lab.kit.generation.softmax import Floats
from lab.kit.models import load_model
from lab.kit.roster import model_folder, roster_entry
from lab.kit.stats.repeats import summarise
from shelf import Lab

OPENING = "The capital of France is"
OPENING_TOKENS = 8
QUESTIONS = [
    "Why is the sky blue?",
    "Who wrote the novel Middlemarch?",
    "What is the capital of Australia?",
    "What is 17 times 23?",
]
REPLY_TOKENS = 40
TIMED_TOKENS = 24
REPEATS = 5

PRECISION = {
    # Between float32 and float64 the small model's probabilities moved by about 1e-6.
    "**.probabilities": 1e-4,
    # Most loads lie within this of their median, though one has taken 2.5 times as long. On a
    # virtual machine the median itself has doubled between sittings.
    "load_seconds": "80%",
    # Runs in a row have lain within 29% of their median, and two sittings' medians within 21%.
    "tokens_per_second": "30%",
}
VARIES = ["load_seconds", "tokens_per_second"]

FINDINGS = """
{model.name} has {parameters:,d} parameters, in {bytes.weights / 1e6:.0f} MB of weights.
After {prompt:q} it writes {opening.text:q}.
It loads in {load_seconds.median:.2g} s, and writes {tokens_per_second.median:.2g} tokens a second.
"""


def time_loading() -> float:
    started = time.perf_counter()
    model, _ = load_model("small")
    synchronise(model.device)
    return time.perf_counter() - started


def time_writing(model: Any, tokenizer: Any) -> float:
    """Tokens a second. The model may not stop early, so that every run does the same work."""
    ends = list(end_tokens(model, tokenizer))

    def never_stop(logits: Floats) -> int:
        logits[ends] = -float("inf")
        return greedy(logits)

    # Each step waits for its logits, so the clock is fair on a GPU too.
    started = time.perf_counter()
    continue_text(model, tokenizer, OPENING, TIMED_TOKENS, never_stop)
    return TIMED_TOKENS / (time.perf_counter() - started)


def reply(model: Any, tokenizer: Any, prompt: str) -> Any:
    return continue_text(model, tokenizer, prompt, REPLY_TOKENS)


def measure(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    folder = model_folder("small")
    # Writing comes before timing, so the files are downloaded and the code is warmed up.
    questions = [
        {
            "question": question,
            "raw": reply(model, tokenizer, question),
            "chat": reply(model, tokenizer, in_chat_template(tokenizer, question)),
        }
        for question in QUESTIONS
    ]
    return {
        "model": {key: roster_entry("small")[key] for key in ("name", "id", "revision", "licence")},
        "parameters": sum(weights.numel() for weights in model.parameters()),
        "vocabulary": len(tokenizer),
        "bytes": {
            "weights": sum(file.stat().st_size for file in folder.glob("*.safetensors")),
            "tokenizer": (folder / "tokenizer.json").stat().st_size,
            "config": (folder / "config.json").stat().st_size,
        },
        "prompt": OPENING,
        "opening": continue_text(model, tokenizer, OPENING, OPENING_TOKENS),
        "reply_limit": REPLY_TOKENS,
        "questions": questions,
        "timed_tokens": TIMED_TOKENS,
        "tokens_per_second": summarise([time_writing(model, tokenizer) for _ in range(REPEATS)]),
        "load_seconds": summarise([time_loading() for _ in range(REPEATS)]),
    }


def probe(lab: Lab) -> dict[str, Any]:
    return {"opening": continue_text(*load_model("small"), OPENING, OPENING_TOKENS)}


if __name__ == "__main__":
    Lab.main(measure, probe)
