"""The versions of the libraries that a lab uses."""

import importlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata


def versions(names: Iterable[str]) -> dict[str, str]:
    found = {name: _version(name) for name in sorted(set(names) - {"shelf"})}
    return {name: version for name, version in found.items() if version}


def changed_libraries(recorded: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each library that is at hand in another version, and that version."""
    for name, was in recorded.items():
        if not _version(name):
            with suppress(ImportError):
                importlib.import_module(name)
        if (now := _version(name)) and now != was:
            yield name, now


def _version(name: str) -> str:
    return _installed(name) or str(getattr(sys.modules.get(name), "__version__", ""))


@cache
def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except (metadata.PackageNotFoundError, ValueError):
        return ""
