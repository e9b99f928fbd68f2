"""The drift rule, the formatter and the expression language, against Python and exact fractions."""

import ast
import json
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shelf.citing.evaluation import Applied, evaluate
from shelf.citing.formats import print_value
from shelf.citing.names import Names
from shelf.citing.quantities import Quantity, apply
from shelf.citing.spelling import spell
from shelf.citing.syntax import Literal, Reference, parse
from shelf.errors import CitationError
from shelf.store.keys import key_text, parse_pattern
from shelf.store.lock import Entry, Lock, Reading, read_lock, write_lock
from shelf.store.precision import EXACT, Tolerance
from shelf.store.project import Project
from shelf.store.results import Value

floats = st.floats(-1e12, 1e12)
thousandths = st.integers(-(10**6), 10**6)
paths = st.tuples(st.text(), st.text() | st.integers(0, 99), st.text())


@given(thousandths, st.integers(-50, 50), st.integers(0, 40))
def test_drift_is_distance_in_written_decimals(start, step, reach):
    tolerance = Tolerance.parse(reach / 1000)
    assert tolerance.allows(start / 1000, (start + step) / 1000) == (abs(step) <= reach)


@given(thousandths, thousandths, st.integers(0, 200))
def test_relative_drift_is_a_share_of_the_locked_value(locked, now, percent):
    expected = abs(now - locked) <= Fraction(percent, 100) * abs(locked)
    assert Tolerance.parse(f"{percent}%").allows(locked, now) == expected


@pytest.mark.parametrize(("locked", "now"), [(1, True), (0, False), ("1", 1), (2**60, 2**60 + 1)])
def test_lookalikes_drift(locked, now):
    assert not EXACT.allows(locked, now)


@settings(max_examples=40)
@given(
    st.dictionaries(
        paths,
        st.tuples(
            floats | st.text() | st.booleans() | st.integers(), st.floats(0, 9) | st.just("2.5%")
        ),
    )
)
def test_the_lock_reads_back_whatever_it_wrote(tmp_path_factory, entries):
    project = Project(tmp_path_factory.getbasetemp())
    lock = {
        key_text(path): Entry(value, Tolerance.parse(reach))
        for path, (value, reach) in entries.items()
    }
    lock |= {f"row({key})": Entry({key: each.value}, EXACT) for key, each in lock.items()}
    readings = {Reading(key, key, "0a", json.dumps([each.value])) for key, each in lock.items()}
    write_lock(project, Lock(lock, readings))
    assert read_lock(project) == Lock(lock, readings)


def typed(text):
    plain = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",\u00a0"))
    return plain.replace("×10", "e")


def number(text):
    return Decimal(text.rstrip("%")) / (100 if text.endswith("%") else 1)


def rounded_by_hand(value, digits, kind):
    """With exact fractions: the number as written, to a unit, halves away from zero."""
    size = abs(Fraction(repr(value)))
    place = -digits - 2 * (kind == "%")
    if kind in "eg" and size:
        leading = next(n for n in range(13, -400, -1) if Fraction(10) ** n <= size)
        place = leading - (digits if kind == "e" else max(digits - 1, 0))
    unit = Fraction(10) ** place
    return (-1 if value < 0 else 1) * ((2 * size + unit) // (2 * unit)) * unit, unit


@settings(max_examples=400, derandomize=True)
@given(
    floats | st.floats(-1e-3, 1e-3) | st.floats(0.99, 1.01) | thousandths.map(lambda n: n / 2000),
    st.sampled_from(["", ",", "+"]),
    st.integers(0, 8),
    st.sampled_from("feg%"),
)
def test_a_format_gives_a_students_digits_or_a_true_bound(value, flag, digits, kind):
    printed = print_value(value, f"{flag}.{digits}{kind}")
    expected, unit = rounded_by_hand(value, digits, kind)
    tex = re.sub(r" \\times 10\^\{(.*)\}", r"e\1", printed.tex)
    tex = tex.replace("{,}", "").replace(r"\%", "%").replace(" ", "")
    assert tex == typed(printed.text)
    assert printed.number == expected
    assert "e" not in printed.text
    if (value and not expected) or (kind == "%" and abs(value) < 1 == abs(expected)):
        limit = Fraction(number(tex[1:]))
        assert tex[0] == ("<" if value < limit else ">")
        assert abs(limit - expected) == unit
        assert min(limit, expected) < value < max(limit, expected)
    else:
        assert number(tex) == expected
        assert expected or "−" not in printed.text


@pytest.mark.parametrize(
    ("value", "spec", "text", "tex"),
    [
        (534, ".2g", "530", "530"),
        (134515008, ",.3g", "135,000,000", "135{,}000{,}000"),
        (2**70, ",.0f", "1,180,591,620,717,411,303,424", None),
        (0.4521, ".1%", "45.2%", r"45.2\%"),
        (-1.23e-5, ".1e", "−1.2\u00a0×\u00a010⁻⁵", r"-1.2 \times 10^{-5}"),
        (9.99e-7, ".2g", "1\u00a0×\u00a010⁻⁶", None),
        (-7e-5, ".3f", ">\u00a0−0.001", "> -0.001"),
        (2e-7, ".3f", "<\u00a00.001", "< 0.001"),
        (0.002, ".0%", "<\u00a01%", r"< 1\%"),
        (0.9996, ".1%", ">\u00a099.9%", None),
        (1, ".0%", "100%", None),
        (-0.0, ".2f", "0.00", "0.00"),
        (0.0, ".2e", "0.00", "0.00"),
        (0.25, ".1f", "0.3", "0.3"),
        (1.005, ".2f", "1.01", None),
        (-2.5, ".0f", "−3", "-3"),
        (2.9, "", "2.9", "2.9"),
        (1200.0, "", "1200", "1200"),
        (3.0, "d", "3", "3"),
        (5, "08b", "00000101", None),
        (0.125, ".2f", "0.13", "0.13"),
        (" a b\n", "q", "“␣a b↵”", None),
        ("drums_and_guitar", "w", "drums and guitar", None),
        ("a_b$", "", "a_b$", r"\text{a}\unicode{x5F}\text{b}\unicode{x24}"),
    ],
)
def test_numbers_are_set_as_a_book_sets_them(value, spec, text, tex):
    printed = print_value(value, spec)
    assert (printed.text, printed.tex) == (text, tex or printed.tex)


def combine(inner):
    pair = st.tuples(inner, st.sampled_from([" + ", "-", " * ", "/"]), inner).map("".join)
    forms = ["({})", "-{}", "abs({})", "({})**2", "min({}, y)", "max(x, {})"]
    return pair | st.tuples(st.sampled_from(forms), inner).map(lambda made: made[0].format(made[1]))


expressions = st.recursive(st.sampled_from(["x", "y", "2", "7"]), combine, max_leaves=8)


def bind(node):
    if isinstance(node, Reference):
        return Value(node.steps, node.steps[0], 0, None)
    return (
        node if isinstance(node, Literal) else Applied(node.name, tuple(map(bind, node.arguments)))
    )


def by_python(text, x, y):
    exact = re.sub(r"(?<!\*\*)(\d)", r"Fraction(\1)", text)
    try:
        return eval(exact, {"Fraction": Fraction, "x": Fraction(x), "y": Fraction(y)})
    except ZeroDivisionError:
        assume(False)


@given(
    expressions, st.integers(-5, 5), st.integers(-5, 5), st.fractions(-1, 1), st.fractions(-1, 1)
)
def test_expressions_agree_with_python_and_carry_their_range(text, x, y, dx, dy):
    ranges = {
        name: Quantity(Decimal(v), Decimal(v - 1), Decimal(v + 1))
        for name, v in [("x", x), ("y", y)]
    }
    expected, nearby = by_python(text, x, y), by_python(text, x + dx, y + dy)
    quantity = evaluate(bind(parse(text)), lambda value: ranges[value.key])
    assert float(quantity.value) == pytest.approx(float(expected), abs=1e-12)
    slack = 1e-12 * (1 + abs(nearby))
    assert float(quantity.low) - slack <= nearby <= float(quantity.high) + slack


@settings(max_examples=500)
@given(st.text("ax.[]()\"'\\*:-+<=, 019e_", max_size=14) | st.text(max_size=8))
def test_any_text_is_a_tree_or_a_clear_error(text):
    try:
        assert parse(text) == parse(f"( {text} )")
    except CitationError as error:
        assert str(error).startswith("in the expression")


@given(paths)
def test_any_key_can_be_cited(path):
    assert parse(key_text(path)) == Reference(path)
    assert parse_pattern(key_text(path)) == path


def logical(inner):
    marks = [" + ", "-", "*", " / ", "**", " ** -", " < ", " == ", " and ", " or "]
    forms = ["({})", "-{}", "(not {})", "sd({}, 2.50)", "r[m={}, s].v"]
    wrapped = st.tuples(st.sampled_from(forms), inner).map(lambda made: made[0].format(made[1]))
    return st.tuples(inner, st.sampled_from(marks), inner).map("".join) | wrapped


def as_python(text):
    """Python's tree for it, in which a run of `and`, or of `or`, is one list."""

    class Flatten(ast.NodeTransformer):
        def visit_BoolOp(self, node):
            parts = [self.visit(each) for each in node.values]
            alike = [type(getattr(each, "op", None)) is type(node.op) for each in parts]
            runs = [each.values if same else [each] for each, same in zip(parts, alike)]  # noqa: B905
            return ast.BoolOp(node.op, [each for run in runs for each in run])

    return ast.dump(Flatten().visit(ast.parse(text, mode="eval")))


formulas = st.recursive(st.sampled_from(["x", "y.a[0]", "2"]), logical, max_leaves=6)


@settings(max_examples=300, derandomize=True)
@given(formulas, formulas)
def test_a_name_means_its_definition_in_brackets_and_is_spelled_as_python_reads_it(text, meaning):
    meaning = meaning.replace("x", "z")
    bracketed = text.replace("x", f"({meaning})")
    try:
        parse(meaning), parse(text)
    except CitationError:
        assume(False)
    canonical = Names({"x": meaning}).canonical(text)
    assert canonical == spell(parse(bracketed)) == spell(parse(canonical))
    if "r[" not in bracketed and len(re.findall("<|==", bracketed)) < 2:
        assert as_python(canonical) == as_python(bracketed)


@settings(derandomize=True)
@given(st.lists(st.tuples(thousandths, st.integers(0, 900), st.floats(-1, 1)), min_size=2))
def test_median_and_sd_agree_with_numpy_anywhere_in_their_range(sample):
    ranges = [
        Quantity(Decimal(x), Decimal(x - reach), Decimal(x + reach)) for x, reach, _ in sample
    ]
    values, moved = [x for x, _, _ in sample], [x + reach * by for x, reach, by in sample]
    for name, reference in [("median", np.median), ("sd", lambda each: np.std(each, ddof=1))]:
        result = apply(name, ranges)
        assert float(result.value) == pytest.approx(reference(values), abs=1e-6)
        assert float(result.low) - 1e-6 <= reference(moved) <= float(result.high) + 1e-6
