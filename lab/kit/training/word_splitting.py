"""Cutting text into words. What counts as a word depends on the kind of text."""

import re

USER, LINK = "<user>", "<link>"
_PROSE_TOKEN = re.compile(r"(?:mrs?|dr|st)\.|[a-z]+(?:'[a-z]+)?|\d+|--|[.,;:!?]")
# The corpus often puts a space after @ and #.
_HANDLE, _HASH = re.compile(r"[@＠]\s*\w+"), re.compile(r"#\s+(?=\w)")
_LINK = re.compile(r"(?:https?:|www\.|//t\.co)\S*")


def plain_words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case."""
    return re.findall(r"[a-z0-9]+", text.lower())


def prose_sentences(paragraph: str) -> list[tuple[str, ...]]:
    """Words and stops, in lower case. Quotation marks go, and "Mr." ends no sentence."""
    sentences: list[list[str]] = [[]]
    for token in _PROSE_TOKEN.findall(paragraph.lower()):
        sentences[-1].append(token)
        if token in (".", "!", "?"):
            sentences.append([])
    return [tuple(sentence) for sentence in sentences if sentence]


def tweet_tokens(tweet: str) -> tuple[str, ...]:
    """Split at spaces, so that emoticons and hashtags stay whole. Handles and links are masked."""
    text = _LINK.sub(f" {LINK} ", tweet.lower())
    return tuple(_HASH.sub("#", _HANDLE.sub(f" {USER} ", text)).split())
