"""Quantities written as words. No rule can tell which are measured, so they are only listed."""

import re
from collections.abc import Iterator

from shelf.pages.model import Mention, Page

_SMALL = "one|two|three|four|five|six|seven|eight|nine|ten"
_LARGE = (
    "eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_SCALE = "(?:dozen|hundred|thousand|million|billion|trillion)s?"
_ANY = f"(?:{_LARGE}|{_SCALE}|{_SMALL})"
_NUMBER = rf"{_ANY}(?:(?:[-\s]+|\s+and\s+){_ANY})*"
_PART = "(?:third|quarter|fifth|sixth|seventh|eighth|ninth|tenth|hundredth|thousandth)"
_QUANTITY = "|".join(
    [
        rf"(?:{_NUMBER}|\d|10)(?:\s+and\s+a\s+half)?(?:\s+times|-?fold|[x×]|\s+per\s?cent)",
        rf"{_NUMBER}\s+(?:in|out\s+of)\s+(?:every\s+|a\s+)?{_NUMBER}",
        rf"(?:{_SMALL})[-\s]+{_PART}s?|a\s+{_PART}(?=\s+(?:of|as|more|less|\w+er)\b|[.,;])",
        rf"(?:(?:{_SMALL})[-\s]+)?(?:{_LARGE}|{_SCALE})(?:(?:[-\s]+|\s+and\s+){_ANY})*",
        r"twice|thrice|half|halve[sd]|(?:doubl|tripl|quadrupl)e[sd]?|orders?\s+of\s+magnitude",
    ]
)


def number_words(page: Page) -> Iterator[Mention]:
    # After a role or a numeral, as in "135 million", the word is only a unit.
    pattern = re.compile(rf"(?P<unit>[·\d]\s+{_SCALE})|(?<![\w.,])(?:{_QUANTITY})(?!\w)", re.I)
    for words, start in page.unclaimed:
        for found in pattern.finditer(words):
            offset = start.offset + found.start()
            line = start.line + start.passage.count("\n", 0, offset)
            if not found["unit"]:
                text = " ".join(found[0].split())
                yield start._replace(text=text, line=line, offset=offset)
