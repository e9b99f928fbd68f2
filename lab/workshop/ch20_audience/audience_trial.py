"""One protocol for both audience models: train, choose on validation, then test once."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from lab.kit.devices import synchronise
from lab.kit.generation.decoding import in_chat_template
from lab.kit.roster import PROJECT, roster_entry
from lab.workshop.ch20_audience import adapters
from lab.workshop.ch20_audience.adapters import Recipe
from lab.workshop.ch20_audience.audience_task import LEVELS, Example, request, template

PROBE = [
    Example("probe", "What is a kite?", "child", "It is a toy that flies on a string."),
    Example("probe", "What is a kite?", "expert", "A kite is a tethered aerofoil."),
]


def run_trial(recipe: Recipe, splits: dict[str, list[Example]], limit: int) -> dict[str, Any]:
    """`limit` is the most tokens that a reply may have."""
    model, tokenizer = adapters.load_adaptable(recipe)
    seconds: dict[str, float] = {}
    before = adapters.base_digest(model)
    with _timed(model, seconds, "training"):
        training = adapters.fine_tune(
            model, tokenizer, recipe, splits["train"], splits["validation"]
        )
    folder = PROJECT.lab / "scratch" / f"audience-{recipe.role}"
    model.save_pretrained(folder, save_embedding_layers=False)

    cases, encoder_decoder = splits["test"], model.config.is_encoder_decoder
    templated = [template(case, encoder_decoder) for case in cases]
    asked = [request(case) for case in cases]
    if not encoder_decoder:
        asked = [in_chat_template(tokenizer, message) for message in asked]
    with _timed(model, seconds, "testing"):
        outputs = {"adapted": adapters.write(model, tokenizer, templated, limit)}
        losses = {"adapted": _losses_by_level(model, tokenizer, cases)}
        with model.disable_adapter():
            outputs["base"] = adapters.write(model, tokenizer, templated, limit)
            outputs["prompted"] = adapters.write(model, tokenizer, asked, limit)
            losses["base"] = _losses_by_level(model, tokenizer, cases)
    packed = adapters.four_bit_layers(model)
    return {
        "name": roster_entry(recipe.role)["name"],
        "recipe": recipe,
        "limit": limit,
        "prompts": {"template": templated[0], "request": asked[0]},
        "training": training,
        "base_unchanged": adapters.base_digest(model) == before,
        "four_bit_layers": len(packed),
        "four_bit_weights": sum(layer.in_features * layer.out_features for layer in packed),
        "first_layer": {"inputs": packed[0].in_features, "outputs": packed[0].out_features},
        "base_bytes": base_bytes(model),
        "adapter_bytes": (folder / "adapter_model.safetensors").stat().st_size,
        "peak_bytes": peak_bytes(),
        "seconds": seconds,
        "processor_seconds": time.process_time(),
        "test_losses": losses,
        "outputs": outputs,
    }


def first_step(recipe: Recipe) -> dict[str, Any]:
    """A probe: the loss on two short answers before and after one update, in float32."""
    recipe = replace(recipe, epochs=1, dtype="float32")
    model, tokenizer = adapters.load_adaptable(recipe)
    step = adapters.fine_tune(model, tokenizer, recipe, PROBE, PROBE)
    return {"losses": step["validation_loss"]}


def base_bytes(model: Any) -> int:
    return sum(tensor.nbytes for tensor in adapters.base_tensors(model))


def peak_bytes() -> int:
    """The most main memory that this process has held. A GPU's own memory is not counted."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _losses_by_level(model: Any, tokenizer: Any, cases: list[Example]) -> dict[str, list[float]]:
    """Each reference's loss under every level's label. Its own should suit it best."""
    return {
        level: adapters.answer_losses(model, tokenizer, [replace(c, level=level) for c in cases])
        for level in LEVELS
    }


@contextmanager
def _timed(model: Any, seconds: dict[str, float], stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    synchronise(model.device)
    seconds[stage] = time.perf_counter() - started
