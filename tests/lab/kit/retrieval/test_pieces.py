import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.kit.retrieval.documents import parse
from lab.kit.retrieval.pieces import section_windows, sections, windows
from lab.meaning.ch10_retrieval.known_answers import Answer, hits, is_hit, read_questions

RULES = """\
---
title: "House rules"
redirect_from: [/rules]
---
Read **all** of [these](https://example.org/rules). <!-- not
this -->Thanks.

## Pets

### Cats

Cats may sit
on the `mat`.

```sh
# no heading
```

Guests
------

| Who | When |
| --- | --- |
| Aunts | Sundays |

## Buy milk
"""


def numbered(count):
    return parse("numbers.txt", " ".join(map(str, range(count))))


def test_sections_hold_the_visible_words_after_their_headings():
    assert [(p.line, p.heading, p.body) for p in sections(parse("rules.md", RULES))] == [
        (5, "House rules", "Read all of these. Thanks."),
        (12, "House rules > Pets > Cats", "Cats may sit on the mat. # no heading"),
        (22, "House rules > Guests", "Who When Aunts Sundays"),
        (26, "House rules > Buy milk", "Buy milk"),
    ]


def test_words_know_their_lines():
    document = parse("rules.md", RULES)
    lines = dict(zip(document.words, document.lines, strict=True))
    assert [lines[word] for word in ("Thanks.", "mat.", "heading", "Aunts")] == [6, 13, 16, 24]


def test_headings_are_put_first_only_when_asked():
    document = parse("a.MD", "# Pets\nNo dogs.")
    assert [piece.text for piece in sections(document)] == ["Pets\nNo dogs."]
    assert [piece.text for piece in sections(document, headings=False)] == ["No dogs."]
    assert [piece.text for piece in windows(document)] == ["Pets No dogs."]


def test_a_text_file_has_no_markup():
    assert [p.text for p in sections(parse("a.txt", "# 1\n<b> *x*"))] == ["# 1 <b> *x*"]


@pytest.mark.parametrize(
    ("count", "spans"),
    [
        (0, []),
        (120, [(0, 120)]),
        (121, [(0, 120), (90, 121)]),
        (300, [(0, 120), (90, 210), (180, 300)]),
    ],
)
def test_windows_of_120_words_overlap_by_30(count, spans):
    assert [(piece.start, piece.end) for piece in windows(numbered(count))] == spans


@given(st.integers(30, 500), st.integers(0, 500))
def test_some_window_holds_any_phrase_as_short_as_the_overlap(count, start):
    start = min(start, count - 30)
    assert any(p.start <= start and start + 30 <= p.end for p in windows(numbered(count)))


def test_an_overlap_that_would_never_advance_is_refused():
    with pytest.raises(ValueError, match="less than 5"):
        windows(numbered(9), size=5, overlap=5)


def test_a_split_section_repeats_its_heading_and_stops_at_the_next():
    document = parse("a.md", "# A\n1 2 3 4 5\n# B\n6")
    texts = [piece.text for piece in section_windows(document, size=3, overlap=1)]
    assert texts == ["A\n1 2 3", "A\n3 4 5", "B\n6"]


def test_one_rule_marks_windows_and_sections():
    document = parse("a.md", "# Cats\nCats may sit on mats.\n# Dogs\nDogs may not.")
    answers = [Answer("a.md", "Cats", "on mats")]
    assert hits(sections(document), answers) == {0}
    assert hits(windows(document, size=4, overlap=2), answers) == {1, 2}
    assert not is_hit(sections(document)[0], [Answer("b.md", "Cats", "on mats")])
    with pytest.raises(ValueError, match="no piece of a.md holds 'on rugs'"):
        hits(sections(document), [Answer("a.md", "Cats", "on rugs")])


def test_rows_that_repeat_a_question_are_further_answers(tmp_path):
    path = tmp_path / "questions.csv"
    path.write_text("question,document,section,answer\nWhy?,a.md,A,x\nHow?,a.md,B,y\nWhy?,b.md,C,z")
    assert read_questions(path) == {
        "Why?": [Answer("a.md", "A", "x"), Answer("b.md", "C", "z")],
        "How?": [Answer("a.md", "B", "y")],
    }
