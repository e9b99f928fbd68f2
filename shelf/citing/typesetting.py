"""A worked step in TeX: in symbols, then with the numbers put in."""

import re
from collections.abc import Callable

from shelf.citing.citations import Citation
from shelf.citing.evaluation import Applied, Term, leaves_of
from shelf.citing.syntax import PI, Literal
from shelf.citing.worked import Earlier, Quoted, Step

Link = Callable[[Citation, str], str]

_NAMED_LETTER = re.compile(
    "alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|rho|sigma|tau|phi|chi|omega|Delta"
    "|ell"
)
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_ENCLOSING = {
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
}
_NAMED = {"log": r"\ln", "log2": r"\log_2", "log10": r"\log_{10}"} | {
    name: rf"\operatorname{{{name}}}" for name in ("round", "median", "sd")
}


def typeset(step: Step, link: Link) -> list[str]:
    """The step in pieces, between which a narrow page may break the line."""
    name = symbol(step.name)
    result = link(step.target, step.printed.tex) if step.target else step.printed.tex
    # A bound brings its own relation.
    relation = r"\;" if step.printed.is_bound else r"\approx" if step.rounded else "="
    term = step.term
    if isinstance(term, Quoted):
        relation = relation if step.printed.is_bound else "="
        return [f"{name} {relation} {link(term.citation, step.printed.tex)}"]
    if isinstance(term, Applied) and term.name == "neg" and type(term.arguments[0]) is Literal:
        term = term.arguments[0]
    if type(term) is Literal and term is not PI:
        return [f"{name} {relation} {result}"]
    forms = [_Setter(link, symbolic=False).tex(term)[0]]
    if any(isinstance(leaf, Earlier) for leaf in leaves_of(term)):
        forms.insert(0, _Setter(link, symbolic=True).tex(term)[0])
    if forms[-1] == step.printed.tex:
        forms.pop()
    return [f"{name} = {forms[0]}" if forms else name, *(f"{{}}= {form}" for form in forms[1:])] + [
        f"{{}}{relation} {result}"
    ]


def symbol(name: str) -> str:
    base, *rest = [part for part in name.split("_") if part] or ["x"]
    tex = _word(base)
    if rest and rest[0] in ("hat", "bar", "tilde"):
        tex = rf"\{rest.pop(0)}{{{tex}}}"
    if rest and rest[0] == "prime":
        tex, rest = f"{tex}'", rest[1:]
    return tex + "_{" + r",\,".join(map(_word, rest)) + "}" if rest else tex


def _word(word: str) -> str:
    if _NAMED_LETTER.fullmatch(word):
        return rf"\{word}"
    if numbered := re.fullmatch(r"([A-Za-z])(\d+)", word):
        return f"{{{numbered[1]}_{{{numbered[2]}}}}}"
    return word if len(word) == 1 or word.isdigit() else rf"\text{{{word}}}"


class _Setter:
    def __init__(self, link: Link, *, symbolic: bool) -> None:
        self.link, self.symbolic = link, symbolic

    def tex(self, term: Term) -> tuple[str, int]:
        """A term's TeX, and how tightly it holds together."""
        if isinstance(term, Applied):
            return self._operation(term.name, term.arguments)
        assert isinstance(term, Literal)
        if isinstance(term, Earlier) and self.symbolic:
            return symbol(term.text), _ATOM
        if isinstance(term, Quoted):
            digits = term.citation.printed.tex
        else:
            digits = term.tex if isinstance(term, Earlier) else _constant(term)
        level = _SUM if digits[0] in "+-" else _PRODUCT if "times" in digits else _ATOM
        return self.link(term.citation, digits) if isinstance(term, Quoted) else digits, level

    def at_least(self, level: int, term: Term) -> str:
        tex, own = self.tex(term)
        return tex if own >= level else rf"\left({tex}\right)"

    def _operation(self, name: str, arguments: tuple[Term, ...]) -> tuple[str, int]:
        first, last = arguments[0], arguments[-1]
        match name:
            case "+" | "-" | "sum" | "mean":
                terms = [self.tex(first)[0], *(self.at_least(_PRODUCT, x) for x in arguments[1:])]
                total = (" - " if name == "-" else " + ").join(terms)
                return (
                    (rf"\frac{{{total}}}{{{len(terms)}}}", _POWER)
                    if name == "mean"
                    else (total, _SUM)
                )
            case "*":
                return (
                    rf"{self.at_least(_PRODUCT, first)} \times {self.at_least(_PRODUCT, last)}",
                    _PRODUCT,
                )
            case "/":
                return rf"\frac{{{self.tex(first)[0]}}}{{{self.tex(last)[0]}}}", _POWER
            case "**":
                return f"{{{self.at_least(_ATOM, first)}}}^{{{self.tex(last)[0]}}}", _POWER
            case "exp":
                return f"e^{{{self.tex(first)[0]}}}", _POWER
            case "neg":
                return f"-{self.at_least(_PRODUCT, first)}", _SUM
        inner = r",\ ".join(self.tex(argument)[0] for argument in arguments)
        if name in _ENCLOSING:
            return _ENCLOSING[name] % inner, _ATOM
        function = _NAMED.get(name, "\\" + name)
        return rf"{function}\left({inner}\right)", _POWER


def _constant(literal: Literal) -> str:
    if literal is PI:
        return r"\pi"
    digits, _, exponent = literal.text.lower().partition("e")
    if exponent:
        power = f"10^{{{int(exponent)}}}"
        return f"{{{power}}}" if digits == "1" else rf"{digits} \times {power}"
    return f"{literal.value:,f}".replace(",", "{,}")
