"""Rows chosen by a field, and CSV and JSON Lines files as results."""

import csv
import io
import json
import random
import statistics
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelf import recorded
from shelf.citing.citations import cite
from shelf.citing.tables import choose_rows, read_column
from shelf.citing.widgets import widget_data
from shelf.errors import CitationError, ShelfError
from shelf.notebooks.bundle import Bundle
from shelf.pages.model import Cell, Page
from shelf.store import suggestions
from shelf.store.project import Project
from shelf.store.records import parse_result
from shelf.store.results import Results

RUNS = """\
method,seed,tuned,accuracy,eval loss
base,0,false,0.5,
lora,0,true,0.6,2.5
base,1,false,0.54,
lora,1,true,0.7,1.5
lora,-2,false,0.62,
"""


@pytest.fixture
def book(book):
    book.write("lab/out/runs.csv", RUNS)
    book.write("lab/out/log.jsonl", '{"loss": NaN}\n\n{"loss": 2, "doc": {"key": "A"}}\n{"n": 1}')
    book.write("lab/out/runs/attached.json", "not a result")
    return book


def results_of(book):
    return Results(Project(book.root))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ('mean(runs[method="lora"].accuracy):.1%', "64.0%"),
        ("median(runs[tuned=false].accuracy)", "0.54"),
        ('sd(runs[method="lora"].accuracy):.4f', "0.0529"),
        ("runs[method='lora' and seed=1.0].accuracy", "0.7"),
        ('runs[method="base"][seed=0].accuracy', "0.5"),
        ("runs[seed=-2].method", "lora"),
        ('runs["eval loss"=1.5].seed', "1"),
        ('runs[["eval loss"]][-1]["eval loss"]', "1.5"),
        ('sum(runs[method="lora"][:2].accuracy)', "1.3"),
        ('len(runs[method="lora"])', "3"),
        ("runs[accuracy=max(runs[*].accuracy)].seed", "1"),
        ('log[doc.key="A"].loss', "2"),
    ],
)
def test_a_filter_chooses_rows(book, text, printed):
    assert cite(results_of(book), text).printed.text == printed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('runs[method="lora"].accuracy', "chooses 3 rows where one is needed"),
        ('mean(runs[method="lroa"].accuracy)', 'chooses no row; method is "base", "lora"'),
        ("runs[tuned=1].seed", "chooses no row; tuned is false, true"),
        ('runs[Method="lora"].seed', "did you mean method?"),
        ('runs[method="base", tuned=true].seed', "none meets them all"),
        ("runs[method=lora].seed", 'in quotes: method="lora"'),
        ("runs[seed>0].seed", "square brackets hold"),
        ('runs[method="base"][2].seed', "chooses 2 rows, numbered from [0]"),
        ('mean(runs[*]["eval loss"])', "is empty; mend lab/out/runs.csv"),
        ("min(log[loss].loss)", "log[0].loss is NaN"),
        ("log[2].loss", "the rows that have it are log[loss]"),
        ("sd(runs[seed=-2].accuracy)", "at least two values"),
    ],
)
def test_a_filter_that_cannot_be_honoured_says_why(book, text, cause):
    with pytest.raises(CitationError) as raised:
        cite(results_of(book), text)
    assert cause in str(raised.value)


def test_a_row_spelled_another_way_does_not_drop_out_unseen(book):
    book.edit("lab/out/runs.csv", "lora,1", "LoRA,1")
    with pytest.raises(CitationError, match="'lora' in some rows and 'LoRA' in others"):
        cite(results_of(book), 'mean(runs[method="lora"].accuracy)')


def test_tables_widgets_and_cells_take_chosen_rows(book, monkeypatch):
    results = results_of(book)
    rows, _ = choose_rows(results, 'runs[method="lora"]', "0:2")
    column = 'Gain | {index + 1}{row.accuracy - runs[method="base", seed=row.seed].accuracy:.2f}'
    cells = read_column(results, rows, column)[1]
    assert [[each.printed.text for each in cell] for cell in cells] == [
        ["1", "0.10"],
        ["2", "0.16"],
    ]
    book.write("book/_static/widgets/w.js", "")
    data, _ = widget_data(results, "w", "runs[tuned=true], runs[seed=-2, tuned=false].accuracy")
    monkeypatch.chdir(book.root)
    assert list(data.values()) == [[recorded("runs[1]"), recorded("runs[3]")], 0.62]


def test_a_notebook_carries_the_table_that_its_cells_read(book):
    page = Page("page", book.root / "book/page.md", "", cells=[Cell('recorded("runs[0]")', 1, ())])
    assert "lab/out/runs.csv" in Bundle(Results(Project(book.root)), page).files


def test_a_changed_choice_is_noticed_and_a_new_order_is_not(book):
    book.page(
        '{glue:text}`mean(runs[method="lora"].accuracy):.0%` '
        '{glue:text}`runs[method="base", seed=1].accuracy:.0%`'
    )
    book.shelf("accept", "--yes")
    header, *rows = RUNS.splitlines()
    book.write("lab/out/runs.csv", "\n".join([header, "full,0,true,0.9,", *reversed(rows)]))
    assert book.problems(ignoring=()) == []
    for old, new in [("lora,-2", "full,-2"), ("base,0", "lora,0"), ("0.62", "0.65")]:
        book.write("lab/out/runs.csv", RUNS.replace(old, new))
        assert "drifted" in "".join(book.problems())


def test_filters_agree_with_a_comprehension(book):
    rng = random.Random(0)
    kinds = ["a", "1", 1, 2.5, True, None]
    rows = [{"k": rng.choice(kinds), "j": rng.choice(kinds), "x": rng.random()} for _ in range(400)]
    book.result("made", rows=rows)
    results = results_of(book)
    for k, j in ((json.dumps(k), json.dumps(j)) for k in kinds[:-1] for j in kinds[:-1]):
        wanted = [r["x"] for r in rows if (json.dumps(r["k"]), json.dumps(r["j"])) == (k, j)]
        found = cite(results, f"mean(made.rows[k={k}, j={j}].x)").value
        assert found == pytest.approx(statistics.fmean(wanted))


@pytest.mark.parametrize(
    "text",
    [
        "name,n,score\na,1200,0.5\nb,3,0.25\n",
        "Results,,\n,,\nname, n ,score,\n\na,1200,50%,\n,,\nb,3,2.5E-01,\n",
        "sep=;\nname;n;score\na;1.200;0,5\nb;3;0,25",
        'name,n,score\na,"1,200",0.5\nname,n,score\nb,3,0.25\n',
        "# by hand, in May\nname\tn\tscore\na\t1 200\t.5\nb\t3\t0.25\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    expected = [{"name": "a", "n": 1200, "score": 0.5}, {"name": "b", "n": 3, "score": 0.25}]
    assert parse_result(text, "t.csv") == expected


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.text('ab,;"\n\t', max_size=6).map("<{}>".format),
            st.integers(-(10**20), 10**20),
            st.floats(allow_nan=False),
            st.booleans(),
            st.just("007"),
        ),
        min_size=1,
    ),
    st.sampled_from(",\t"),
)
def test_what_the_csv_module_writes_reads_back(rows, separator):
    text, names = io.StringIO(), ["text", "count", "share", "flag", "id"]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([names, *rows])
    expected = [dict(zip(names, row, strict=True)) for row in rows]
    assert parse_result(text.getvalue(), "t.csv") == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "a;b\nx;1.234\n", "2: bad input: 1.234 in the column b can be read"),
        ("t.csv", "a,b\nx,1\ny,1,5\nz,2\n", "3: bad input: 3 cells"),
        ("t.csv", "a,b,c\nx,1,2\ny,1", "3: bad input: 2 cells"),
        ("t.csv", 'a,b\nx,1\n"y,1\nz,2\n', "3: bad input: broken CSV"),
        ("t.csv", "a,a\n1,2\n", "1: bad input: two columns are named a"),
        ("t.csv", "x,0.5\ny,0.6\n", "1: bad input: is this a row of values"),
        ("t.csv", "a,b\nx,1\ny,2\nTotal,3\n", "4: bad input: is 'Total' a record"),
        ("t.csv", "a,b\n,(ms)\nx,1\ny,2\n", "2: bad input: is '(ms)' a value"),
        ("t.csv", "", "1: bad input: needs a line of column names"),
        pytest.param("t.csv", "a\n" * 500_001, "500001: bad input: more than the limit", id="long"),
        ("t.jsonl", '{"a": 1}\n\n{"a": 1, "a": 2}', "3: bad input: duplicate key"),
        ("t.jsonl", '{"a": 1}\n{"a": ', "2: bad input: broken JSON (the line ends too early)"),
        ("t.jsonl", "[1]", "1: bad input: each line is one record"),
        ("runs.jsonl", "{}", "1: bad input: it and runs.csv would both be cited as runs"),
    ],
)
def test_a_file_in_doubt_is_refused_at_its_line(book, name, text, cause):
    (book.root / "lab/out" / name).write_text(text)
    with pytest.raises(ShelfError) as raised:
        results_of(book)[name.partition(".")[0]]
    assert str(raised.value).startswith(f"lab/out/{name}:{cause}")


def test_too_many_values_are_refused_before_they_are_listed(book):
    book.result("big", flat=[1] * 200_000, grid=[[1] * 5000] * 40, rows=[{"a": 1}] * 50_000)
    book.write("book/_static/widgets/w.js", "")
    results = results_of(book)
    assert cite(results, "len(big.rows[a=1]) + sum(big.flat[-3:])").value == 50_003
    sums = ["big.flat", "big.flat[*]", "big.grid[*]", "big.grid[*][*]", "big.rows[a=1].a"]
    for attempt in [
        *(lambda each=each: cite(results, f"sum({each})") for each in sums),
        lambda: choose_rows(results, "big.flat", ""),
        lambda: choose_rows(results, "big.rows[a]", ""),
        lambda: widget_data(results, "w", "big.flat"),
    ]:
        tracemalloc.start()
        with pytest.raises(CitationError, match="more than the limit"):
            attempt()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 3_000_000


def test_a_suggestion_compares_few_keys_and_finds_a_slip_at_either_end(monkeypatch):
    rng, compared = random.Random(0), []
    keys = ["".join(rng.choices("abcdefghij", k=12)) for _ in range(20_000)]
    closest = suggestions.difflib.get_close_matches

    def counting(name, known, n):
        compared.append(len(known))
        return closest(name, known, n)

    monkeypatch.setattr(suggestions.difflib, "get_close_matches", counting)
    known = suggestions.Suggestions(keys)
    for position, key in enumerate(keys[-12:]):
        assert known.nearest(f"{key[:position]}z{key[position + 1 :]}") == key
    assert max(compared) <= 32
