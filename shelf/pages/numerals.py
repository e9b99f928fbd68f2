"""Tells a number that someone typed from the digits in names, dates and labels."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from shelf.pages.labels import without_labels

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.)])\.\d+"
_NUMERAL = re.compile(
    rf"(?P<digits>{_DIGITS})(?P<exponent>[eE][-+−]?\d{{1,3}}\b)?(?P<percent> ?%| per ?cent\b)?"
)
_UNIT = re.compile(r"(?:[x×kKsh]|[a-zµ]{2,}|[kKMGT]i?B|k?[WJ]|kWh|[kMG]?Hz)(?!\w)")
_EMPHASIS = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")
# Only these can be more than a plain 0 to 10.
_WORTH_A_LOOK = re.compile(r"\d(?:\d|[eE]|\s?%|\s?per)|\.\d|\d,\d")
_NOT_MATHS = re.compile(
    r"\\(?:label|tag|ref|eqref|[hv]space\*?|rule|color|textcolor|href|begin|end)(?:\{[^{}]*\})"
    r"|\\\\\[[^\]]*\]|\\[tdc]?frac ?\d\d|\\m?kern ?-?[\d.]+\w\w|\\[A-Za-z]+"
    r"|[_^]\s*(?:\d|\{(?:[^{}.%]|\.\.\.)*\})"
)
_TEXT_IN_MATHS = re.compile(r"\\(?:text\w*|mathrm|mbox|operatorname)\{([^{}]*)\}")


class Numeral(NamedTuple):
    offset: int
    text: str
    value: Decimal
    last_digit: Decimal
    significant: int


def blank(found: re.Match[str]) -> str:
    """Spaces in place of a match, so that offsets hold."""
    return " " * len(found[0])


def numerals_in(text: str) -> Iterator[tuple[Numeral, re.Match[str]]]:
    for found in _NUMERAL.finditer(text):
        digits = found["digits"].replace(",", "")
        value = Decimal(digits + (found["exponent"] or "").replace("−", "-"))
        if found["percent"]:
            value = value.scaleb(-2)
        figures = digits.replace(".", "").lstrip("0")
        significant = len(figures if "." in digits else figures.rstrip("0"))
        unit = Decimal(1).scaleb(int(value.as_tuple().exponent))
        yield Numeral(found.start(), found[0], value, unit, significant), found


class TypedNumbers:
    """The rule for one page, with the constants that it declares."""

    def __init__(self, constants: list[str]) -> None:
        bare = [each.strip("-−+ ") for each in constants]
        self._values = {
            n.value for each in bare if _NUMERAL.fullmatch(each) for n, _ in numerals_in(each)
        }
        phrases = [re.escape(each) for each in bare if each and not _NUMERAL.fullmatch(each)]
        self._phrases = (
            re.compile(rf"(?<![\w.])(?:{'|'.join(phrases)})(?!\.?\d)") if phrases else None
        )

    def in_prose(self, text: str) -> Iterator[Numeral]:
        if not _WORTH_A_LOOK.search(text):
            return
        text = self._phrases.sub(blank, text) if self._phrases else text
        text = _EMPHASIS.sub(blank, text.replace("\n", " ").replace("\u00a0", " "))
        text = without_labels(text)
        skip_to = 0
        for numeral, found in numerals_in(text):
            has_unit = _UNIT.match(text, found.end())
            name = None if has_unit else re.compile(r"[^\W\d][\w.-]*").match(text, found.end())
            if numeral.offset < skip_to or (name and not re.match(r"[x×]\d", name[0])):
                skip_to = max(skip_to, name.end() if name else 0)
            elif self._is_typed(numeral):
                yield numeral

    def in_maths(self, tex: str) -> Iterator[Numeral]:
        for words in _TEXT_IN_MATHS.finditer(tex):
            for numeral in self.in_prose(words[1].replace(r"\%", "% ")):
                yield numeral._replace(offset=words.start(1) + numeral.offset)
        tex = _NOT_MATHS.sub(blank, _TEXT_IN_MATHS.sub(blank, tex)).replace(r"\%", "% ")
        tex = re.sub(
            r"\d+(?:(?:\{,\}|\\,)\d{3})+[.\d]*",
            lambda found: re.sub(r"\{,\}|\\,", ",", found[0]).rjust(len(found[0])),
            tex,
        )
        for numeral, _ in numerals_in(tex):
            if self._is_typed(numeral) and numeral.text not in ("100", "100%"):
                yield numeral

    def _is_typed(self, numeral: Numeral) -> bool:
        is_plain = re.fullmatch(r"0?\d|10", numeral.text)
        return not is_plain and numeral.value not in self._values
