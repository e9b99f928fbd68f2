"""Turns what a lab returns into plain JSON data."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from shelf.store.keys import KeyPath, key_text
from shelf.store.project import MAX_NESTING

_MAX_BITS = 13_000
"""Python refuses to write or read an integer of more than 4,300 digits."""


def plain(value: Any, path: KeyPath = (), *, finite: bool = False) -> Any:
    """Arrays and tensors become lists and numbers. With `finite`, NaN and infinity become null."""
    if len(path) > MAX_NESTING:
        raise TypeError(f"{path[0]} is nested deeper than the limit of {MAX_NESTING} levels")
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = dataclasses.asdict(value)
    if isinstance(value, Mapping):
        record = {
            str(plain(key)): plain(child, (*path, str(key)), finite=finite)
            for key, child in value.items()
        }
        if len(record) < len(value):
            raise TypeError(f"two keys of {key_text(path) or 'the result'} are alike as text")
        return record
    if isinstance(value, list | tuple | range):
        return [plain(child, (*path, index), finite=finite) for index, child in enumerate(value)]
    if finite and isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, int) and value.bit_length() > _MAX_BITS:
        raise TypeError(f"{key_text(path)} is a number with thousands of digits")
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{key_text(path)} is a {type(value).__name__}, which JSON cannot hold")
