"""Blind judgements of written answers. A judgement belongs to one exact text, and to no other.

Each scale runs from 0 to 2.

fit           2: words and depth suit the level. 1: a level too high or too low, or too thin for it.
              0: two levels out, or no answer for anyone.
clarity       2: reads cleanly. 1: can be followed, but is muddled, repetitive or cut off.
              0: a loop, a scrap or nonsense.
faithfulness  2: says something to the point, and nothing false. 1: a false or misleading detail.
              0: the main claim is false, or there is no claim to the point.

Faults are ticked apart from the scales and from each other.

invented      It states something false.
format        It is cut off, loops, echoes the prompt or is not a sentence.
omission      It lacks the main point of the reference answer.
"""

import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lab.workshop.ch20_audience.audience_task import Example, json_lines

SCALES = ("fit", "clarity", "faithfulness")
FAULTS = ("invented", "format", "omission")
Judgement = dict[str, Any]


def read_judgements(path: Path) -> dict[tuple[str, ...], Judgement]:
    """Judgements by question, level, reference and text."""
    judged = ("question", "level", "reference", "text")
    judgements = {}
    for place, record in json_lines(path, (*judged, *SCALES, "faults")):
        key = tuple(record.pop(field) for field in judged)
        if any(record[scale] not in (0, 1, 2) for scale in SCALES):
            raise ValueError(f"{place}: {', '.join(SCALES)} must each be 0, 1 or 2")
        if not isinstance(record["faults"], list) or not set(record["faults"]) <= set(FAULTS):
            raise ValueError(f"{place}: faults must be a list drawn from {', '.join(FAULTS)}")
        if key in judgements:
            raise ValueError(f"{place}: this text has been judged already")
        judgements[key] = record
    return judgements


def key(case: Example, text: str) -> tuple[str, ...]:
    return case.question, case.level, case.answer, text


def blind_sheet(keys: Iterable[tuple[str, ...]], seed: int = 0) -> str:
    """JSON lines to fill in: each text once, shuffled, with no sign of what wrote it."""
    shuffler = random.Random(seed)
    blanks: dict[str, Any] = dict.fromkeys(SCALES) | {"faults": []}
    return "".join(
        json.dumps({"question": q, "level": level, "reference": ref, "text": text} | blanks) + "\n"
        for q, level, ref, text in sorted(sorted(set(keys)), key=lambda _: shuffler.random())
    )


def total(judgement: Judgement) -> int:
    return sum(judgement[scale] for scale in SCALES)


def verdict(before: Judgement | None, after: Judgement | None) -> str:
    """A better manner does not make up for being less true."""
    if before is None or after is None:
        return "unjudged"
    if total(after) > total(before) and after["faithfulness"] >= before["faithfulness"]:
        return "improved"
    return "not improved"
