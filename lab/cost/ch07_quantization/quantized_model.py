"""What happens to a whole model when every matrix in it is rounded to a few bits?

The small model is quantized ten ways. Each copy reads the same passages of a novel and answers the
same ARC-Easy questions by option text. Only raw outputs are kept: the lab `rounding_cost` compares
them, and needs no model.
"""

from functools import partial
from typing import Any

from lab.cost.ch07_quantization.perplexity import passage_loss, spread_passages
from lab.kit.datasets import arc, gutenberg
from lab.kit.models import load_model, load_tokenizer
from lab.kit.procedures import choice
from lab.kit.quantization import UNQUANTIZED_BITS, quantize_model
from lab.kit.questions import LETTERS, Question
from lab.kit.scoring import score
from shelf import Lab

BITS = [8, 6, 4, 3, 2]
GROUP = 32
BOOK = "chesterton-thursday"
PASSAGES, PASSAGE_TOKENS = 16, 256
QUESTIONS = 400
SEED = 0
PROBE_TEXT = "A model with fewer bits is a smaller model, but is it the same model?"

# The codes are the same everywhere. What moves is float32 arithmetic (see the lab `precision`).
PRECISION = {"**.losses": 1e-3, "probe": 1e-3}

FINDINGS = """
The original takes {copies.original.bytes / 1e6:.0f} MB, and its loss is \
{mean(copies.original.losses[*]):.2f}.
Four bits in groups take {copies.grouped_4.bytes / 1e6:.0f} MB,
and the loss is {mean(copies.grouped_4.losses[*]):.2f}.
"""


def examine(passages: list[list[int]], questions: list[Question], scheme: dict[str, Any]) -> Any:
    model, tokenizer = load_model("small")
    if scheme["bits"] == UNQUANTIZED_BITS:
        size = model.num_parameters() * UNQUANTIZED_BITS // 8
    else:
        size = quantize_model(model, scheme["bits"], scheme["group"])
    items = score(model, tokenizer, questions, ["text"])
    return scheme | {
        "bytes": size,
        "losses": [round(passage_loss(model, passage), 5) for passage in passages],
        "choices": [choice(item, "text") for item in items],
    }


def measure(lab: Lab) -> dict[str, Any]:
    questions = arc.sample(QUESTIONS, lab.seed(SEED))
    text = "\n\n".join(gutenberg.paragraphs(BOOK))
    ids = load_tokenizer("small")(text, verbose=False).input_ids
    # One token more than is scored, because the first has nothing before it.
    passages = spread_passages(ids, PASSAGES, PASSAGE_TOKENS + 1)

    schemes: dict[str, dict[str, Any]] = {"original": {"bits": UNQUANTIZED_BITS, "group": None}}
    schemes |= {f"single_{bits}": {"bits": bits, "group": None} for bits in BITS}
    schemes |= {f"grouped_{bits}": {"bits": bits, "group": GROUP} for bits in BITS}
    copies = lab.each("rounding", schemes.values(), partial(examine, passages, questions))
    for copy in copies:
        copy["choices"] = "".join(LETTERS[index] for index in copy["choices"])
    return {
        "book": BOOK,
        "passage_tokens": PASSAGE_TOKENS,
        "key": "".join(LETTERS[question.answer] for question in questions),
        "copies": dict(zip(schemes, copies, strict=True)),
    }


def probe(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    size = quantize_model(model, 4, GROUP)
    return {"bytes": size, "loss": passage_loss(model, tokenizer(PROBE_TEXT).input_ids)}


if __name__ == "__main__":
    Lab.main(measure, probe)
