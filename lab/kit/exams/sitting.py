"""Give one bank to several models that a student names, refusing early what would fail late."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import track
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from lab.kit.exams.report import summarise
from lab.kit.models import load_config, load_model, load_tokenizer
from lab.kit.procedures import rounded
from lab.kit.questions import Question
from lab.kit.roster import roster_entry
from lab.kit.scoring import encode_question, score_each
from shelf import Unavailable


def sit_all(
    roles: Sequence[str],
    questions: Sequence[Question],
    procedures: Sequence[str],
    device: str | None = None,
) -> list[dict[str, Any]]:
    """Each model's summary and items. A role may also be a repository id or a folder."""
    role = ""
    try:
        for role in roles:
            _refuse_unfit(role, questions, procedures)
        results = []
        for role in roles:
            results.append(_sit(role, questions, procedures, device))
    except (OSError, ValueError) as error:
        raise Unavailable(f"model {role}: {error}") from None
    return results


def _refuse_unfit(role: str, questions: Sequence[Question], procedures: Sequence[str]) -> None:
    config = load_config(role)
    # Left alone, transformers would give an encoder a random output layer and score with that.
    kinds = config.architectures
    if kinds and not set(kinds) & set(MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.values()):
        raise ValueError(f"a {kinds[0]} is not a causal language model, so it cannot be scored")
    tokenizer = load_tokenizer(role)
    for question in questions:
        encode_question(config, tokenizer, question, procedures)


def _sit(
    role: str, questions: Sequence[Question], procedures: Sequence[str], device: str | None
) -> dict[str, Any]:
    entry = roster_entry(role)
    model, tokenizer = load_model(role, device=device)
    scored = score_each(model, tokenizer, questions, procedures)
    shown = track(scored, escape(entry["name"]), len(questions), console=Console(stderr=True))
    items = [rounded(item) for item in shown]
    return {
        "name": entry["name"],
        "id": entry["id"],
        "revision": entry.get("revision"),
        "device": model.device.type,
        **summarise(items),
        "items": items,
    }
