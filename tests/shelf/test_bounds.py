"""Bounds in place of 0.000 and 100%, as they stand in sentences, formulas and worked steps."""

import re

import pytest

from shelf.citing.citations import cite
from shelf.citing.typesetting import typeset
from shelf.citing.worked import WorkedExample
from shelf.store.project import Project
from shelf.store.results import Results


@pytest.fixture
def results(book):
    book.result("run", p=0.000423, tiny=1e-20, share=0.99961, one=1, some=[1, 2, 6])
    return Results(Project(book.root))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1 - run.tiny:.0%", "> 99%"),
        ("run.one / 3 * 3:.0%", "100%"),
        ("run.one / 3 * 3 - 1:.3f", "0.000"),
        ("log2(6 * run.one) - log2(3) - 1:.3f", "0.000"),
        ("round(run.p, 2):.2f", "0.00"),
    ],
)
def test_only_a_real_remainder_makes_a_bound(results, text, printed):
    assert cite(results, text).printed.text.replace("\u00a0", " ") == printed


def test_a_calculator_reproduces_the_steps_after_a_bound(results):
    example = WorkedExample(results)
    lines = {
        "p = run.p :.3f": r"p \; < 0.001",
        "q = p / 2 :.3f": r"q = \frac{p}{2} = \frac{0.00042}{2} \; < 0.001",
        "n = 1 / q :,.0f": r"n = \frac{1}{q} = \frac{1}{0.00021} \approx 4{,}762",
        "s = run.share :.1%": r"s \; > 99.9\%",
        "r = 1 - s :.4f": r"r = 1 - s = 1 - 99.96\% = 0.0004",
        "d = sd(run.some) :.2f": r"d = \operatorname{sd}\left(1,\ 2,\ 6\right) \approx 2.65",
    }
    for line, expected in lines.items():
        pieces = typeset(example.step(line), lambda citation, tex: tex)
        assert " ".join(piece.removeprefix("{}") for piece in pieces) == expected


def test_a_bound_takes_the_place_of_an_equals_sign(book, results):
    p = "{glue:text}`run.p:.3f`"
    book.write("book/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    book.page(f"So p = {p}, $p = {p}$ and $2 \\times {p}$. ![p = {p}](dot.svg)")
    book.publish()
    text = re.sub(r"\\href\{[^}]*\}|\\class\{[^}]*\}|[{}]", "", book.text())
    assert r"So p < 0.001, \(p \;< 0.001\) and \(2 \times \left(< 0.001\right)\)." in text
    assert book.html().article.img["alt"] == "p <\u00a00.001"
