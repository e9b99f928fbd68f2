"""The key that a mistyped one probably meant, at a cost that does not grow with the keys."""

import difflib
from bisect import bisect
from collections.abc import Iterable

_NEIGHBOURS = 8
_LONGEST_COMPARED = 80


class Suggestions:
    """A slip spares the start of a key or its end, so only keys that share one are compared."""

    def __init__(self, known: Iterable[str]) -> None:
        self._spellings = {_folded(key): key for key in known}
        self._forwards = sorted(self._spellings)
        self._backwards = sorted(key[::-1] for key in self._spellings)

    def nearest(self, name: str) -> str | None:
        name, candidates = _folded(name), self._forwards
        if len(candidates) > 4 * _NEIGHBOURS:
            same_end = (key[::-1] for key in _around(name[::-1], self._backwards))
            candidates = list({*_around(name, self._forwards), *same_end})
        near = difflib.get_close_matches(name, candidates, n=1)
        return self._spellings[near[0]] if near else None


def _folded(key: str) -> str:
    return key[:_LONGEST_COMPARED].casefold()


def _around(name: str, ordered: list[str]) -> list[str]:
    place = bisect(ordered, name)
    return ordered[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
