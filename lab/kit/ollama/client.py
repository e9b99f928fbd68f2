"""Ask an Ollama server for sizes, probabilities and speed. Needs no torch.

What Ollama does not report is None here, or left out. It is never estimated.
"""

from collections.abc import Sequence
from typing import Any

import ollama

from lab.kit.procedures import letter_prompt, rotations_needed
from lab.kit.questions import LETTERS, Question
from shelf import Unavailable

MOST_LISTED = 20  # The server refuses to list more.
NANOSECONDS = 1e9

# When the token that it picks is the stop token, the server lists nothing. Sampling changes the
# pick and not the list, so we then ask again at a temperature that makes another pick likely.
HOT = {"temperature": 100, "top_k": MOST_LISTED, "top_p": 1, "min_p": 0}
ATTEMPTS = [{"temperature": 0}, *(HOT | {"seed": seed} for seed in (1, 2, 3))]


def unquantized_name(entry: dict[str, Any]) -> str | None:
    """An entry's 16-bit copy, by which a lab tells the effect of conversion from rounding."""
    imported = f"{entry['id'].partition(':')[0]}:f16" if "import_role" in entry else None
    return entry.get("unquantized", imported)


def describe(client: ollama.Client, name: str) -> dict[str, Any]:
    """A model's size as the server stores it: weights, scales, tokenizer and all."""
    stored = {model.model: model for model in client.list().models}
    model = stored.get(name) or stored.get(f"{name}:latest")
    if model is None:
        raise Unavailable(f"Ollama has no model {name}; run `python -m lab.kit.ollama_import`")
    parameters = client.show(name).modelinfo["general.parameter_count"]
    return {
        "name": name,
        "quantization": model.details.quantization_level,
        "parameters": parameters,
        "bytes": int(model.size),
        "bits_a_weight": 8 * model.size / parameters,
    }


def next_tokens(
    client: ollama.Client, name: str, prompt: str, *, raw: bool = True
) -> dict[str, float]:
    """The likeliest next tokens, best first, with their log-probabilities before any temperature.

    Unless `raw`, the server wraps the prompt in the chat template. The answer is empty if the
    model stopped at every attempt.
    """
    for sampling in ATTEMPTS:
        reply = client.generate(
            name,
            prompt,
            raw=raw,
            logprobs=True,
            top_logprobs=MOST_LISTED,
            options={"num_predict": 1} | sampling,
        )
        if reply.logprobs:
            break
        if reply.done_reason != "stop":
            raise Unavailable("this Ollama server returns no log-probabilities; upgrade it")
    else:
        return {}
    listed: dict[str, float] = {}
    for entry in reply.logprobs[0].top_logprobs:
        # Pieces of a character can print alike, and the likelier must not be overwritten.
        listed.setdefault(entry.token, entry.logprob)
    return listed


def letter_logprobs(
    client: ollama.Client, name: str, question: Question, shift: int = 0
) -> list[float | None]:
    """The log-probability of " A", " B", ... under one rotation, or None where it is not listed."""
    listed = next_tokens(client, name, letter_prompt(question, shift))
    return [listed.get(f" {letter}") for letter in LETTERS[: len(question.options)]]


def chosen_option(logprobs: Sequence[float | None], shift: int = 0) -> int | None:
    """The option whose letter is likeliest. An unlisted letter is behind every listed one."""
    listed = {place: logprob for place, logprob in enumerate(logprobs) if logprob is not None}
    if not listed:
        return None
    return (max(listed, key=listed.__getitem__) + shift) % len(logprobs)


def right_by_rotation(rows: Sequence[Sequence[float | None]], answer: int) -> bool:
    votes = sum(chosen_option(row, shift) == answer for shift, row in enumerate(rows))
    return votes >= rotations_needed(len(rows))


def seconds_a_token(client: ollama.Client, name: str, prompt: str, count: int) -> float:
    """The server's own clock for `count` passes of writing, without loading or the prompt."""
    # The first token comes from reading the prompt, and that clock starts after it.
    options = {"num_predict": count + 1, "temperature": 0}
    reply = client.generate(name, prompt, raw=True, options=options)
    if reply.eval_count != count + 1 or not reply.eval_duration:
        raise Unavailable(
            f"Ollama did not time {count} tokens after {prompt!r}; try another prompt"
        )
    return float(reply.eval_duration / NANOSECONDS / count)
