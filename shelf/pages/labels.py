"""Digits that name something and measure nothing: versions, numbered parts, dates and years."""

import re

_MEASURE = (
    r"(?:[mµn]?s|secs?|seconds?|min(?:ute)?s?|h|hours?|days|[kKMGT]i?B|bytes|[mk]?[WJ]|k?Wh|[kMG]?Hz"
    r"|watts|joules|tok(?:ens)?/s|tokens|points|pts|pp|per ?cent|times|x|×|of (?:them|these|those)"
    r"|out of)(?!\w)"
)
_COUNTED = (
    r"(?:game|trial|run|question|answer|word|item|example|sample|step|row|case|epoch|sentence|image"
    r"|passage|document|parameter|pair|toss|draw|character|line|page|error|iteration|prompt)e?s\b"
)
_ENDS = rf"(?![\d%]|[.,]\d| ?%| ?{_MEASURE})"
_AND = r"\s*(?:,|,? and|,? or|to|through|[-–—/])\s*"
_DOTTED = r"\d+(?:\.\d+)*"

# What a version of each looks like. A score or a time after the same name seldom fits.
_VERSIONS = {
    r"(?i:version|release)s?|(?i:ch|sec|fig|eqn?s?|vol|no|pp?)\.|§|#|ISO|IEEE": _DOTTED,
    r"RFC|PEP|RTX|GTX": r"\d{1,4}",
    r"(?i:c?python|pypy)": r"[23](?:\.\d\d?)?",
    r"(?i:(?:py)?torch|tensorflow|numpy|scipy|pandas|matplotlib|scikit-learn|keras|transformers"
    r"|gensim|spacy|nltk|sphinx|django|pytest|jupyterlab)|Jupyter Book": r"[1-9]\.\d\d?",
    r"(?i:ollama|jax|peft|bitsandbytes|tokenizers|lm-eval|vllm|uv|ruff)": r"[01]\.\d\d?",
    r"Llama|Gemma|Qwen|Mistral|Phi|Claude|Gemini|HTTP|TLS|Apache|Licen[cs]e,?|[AL]?GPL|CC0|ODC-By"
    r"|BY(?:-[A-Z]{2})*": r"[1-5](?:\.\d)?",
    r"Windows|Debian|Android|Java|Node(?:\.js)?": r"[12]\d",
    r"macOS|OS X|iOS|CUDA|ROCm|Unicode": r"(?:1\d|2[67]|\d)(?:\.\d\d?)?",
    r"Ubuntu": r"\d\d\.(?:04|10)",
}
_PART = (
    r"(?:chapter|section|part|figure|table|equation|formula|exercise|problem|question|example"
    r"|appendix|step|theorem|lemma|definition|algorithm|listing|lecture|article)"
)
_COUNTER = r"(?:week|episode|page|line|volume|issue|port|layer|seed)"
_POINTED_AT = re.compile(
    r"(?i)\b(?:this|each|every|last|first|second|next|same|final|previous|per|one|an?|our) +$"
)
_MONTH = (
    "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"(?:[0-2]?\d|3[01])"


def _numbered(noun: str, number: str, ends: str = _ENDS) -> str:
    """Not "in this layer 0.83 of it", nor "of these examples 250 were wrong"."""
    place = rf"(?!0\.)(?:v?{number}{ends}|\({number}[a-z]?\))"
    return rf"{noun}(?:\s+|s\s+(?=\S+?{_AND}\(?\d)){place}(?:{_AND}{place})*"


_LABEL = re.compile(
    "|".join(
        [
            *(
                rf"(?<!\w)(?:{names})[\s(<>=≥]*v?{shape}{_ENDS}(?:\)?{_AND}\(?v?{shape}{_ENDS})*"
                for names, shape in _VERSIONS.items()
            ),
            r"\b(?=[A-Z])"
            + _numbered(f"(?i:{_PART}|{_COUNTER})", _DOTTED, r"(?![\d%]|[.,]\d| ?%)"),
            rf"\b(?P<noun>{_numbered(_PART, _DOTTED)}|{_numbered(_COUNTER, r'\d+')})",
            r"\b\d{4}-\d\d-\d\d\b|\b\d\d?/\d\d?/\d{4}\b|\b\d\d?:\d\d(?::\d\d)?\b",
            rf"(?<![\w.]){_DAY}(?:st|nd|rd|th)? {_MONTH}|\b{_MONTH} {_DAY}\b{_ENDS}",
            r"(?P<year>(?<![\w.,$])(?:1[6-9]\d\d|20[0-3]\d))"
            r"(?:s|[a-c]|[-–/]\d\d)?(?![\w%]|[.,]\d| ?%)",
            r"\b\d+(?:\.(?:\d+|x)){2,}\w*|\b\d+\.x\b|\b\d{4}\.\d{4,5}(?:v\d+)?\b",  # 1.0.4, arXiv
            # Versions such as 3.9+ and JetPack 4.2.
            rf"\b\d\.\d\d?\+|\b[A-Z][a-z]+[A-Z][a-z]+ [1-9]\.\d(?!\w){_ENDS}",
            r"\b\d+(?:(?:-,? (?:and |or )?\d+)*-bit\b|st\b|nd\b|rd\b|th\b)|\[\d+\]",
            r"(?<![\w.])(?!(?:per ?)?cent\b)[^\W\d]\w*(?:[-‑./@+]+\w+)*",
        ]
    )
)
_BEFORE_A_DATE = re.compile(
    r"(?:\b(?i:in|since|until|from|by|before|after|during|the|an?|its|their|early|late|years?"
    rf"(?: is| was)?)|\b(?!It|We|The)[A-Z][\w-]+,?|\bal\.,?|©|\d{{4}}{_AND}) *\(?$"
)
_BEFORE_AN_AMOUNT = re.compile(
    r"(?:\b(?i:is|was|are|were|takes?|took|scored?|reached|costs?|about|only|than|nearly|over"
    r"|almost|exactly|all|(?:total|mean|median|average|rating|size|length|count) of)|[=≈]) *$"
)
_UNIT_AFTER = re.compile(rf"[ -]*(?:{_MEASURE}|{_COUNTED})|-(?!era\b)[a-z]{{3}}")
_PLURAL_AFTER = re.compile(
    rf" +(?:of\b|\w+ +{_COUNTED}|people\b|(?!(?:was|has|this|its|as|is|does)\b)[a-z]+[^\Wsu]s\b)"
)
_CONTEXT = 24


def without_labels(text: str) -> str:
    """With spaces in their place, so that offsets hold."""
    return _LABEL.sub(lambda found: found[0] if _is_amount(found) else " " * len(found[0]), text)


def _is_amount(found: re.Match[str]) -> bool:
    if not found.lastgroup:
        return False
    text, before = found.string, found.string[max(found.start() - _CONTEXT, 0) : found.start()]
    if found["noun"]:
        return bool(_POINTED_AT.search(before))  # "In the last example 73 failed."
    if found[0] != found["year"]:
        return bool(found[0].endswith("s") and _BEFORE_AN_AMOUNT.search(before))
    if _UNIT_AFTER.match(text, found.end()):
        return True
    if _BEFORE_A_DATE.search(before):
        return False
    return bool(_BEFORE_AN_AMOUNT.search(before) or _PLURAL_AFTER.match(text, found.end()))
