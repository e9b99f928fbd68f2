"""No sentence is published against values that nobody read it with, and no accept is lost."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from shelf.commands import accept as command
from shelf.store.project import Project

LOCK = "book/cited.lock"
TABLE = "```{result-table} run.by\n%s\nModel | key\nScore | row\n```"


def accept(book, *, yes=False, only="*"):
    return command.accept(Project(book.root), yes=yes, only=only)


def problems(book):
    return book.problems(ignoring=())


def record(book, values, varies=()):
    meta = {"precision": {"**.seconds": "30%", "seconds": "30%"}, "varies": list(varies)}
    book.write("lab/out/run.json", json.dumps({"_meta": meta} | values))


def merged(book, base, *sides):
    """The lock as git merges it, with no conflict."""
    ours, theirs = (book.write(f"side{n}", side) for n, side in enumerate(sides))
    merge = ["git", "merge-file", "-p", ours, book.write("base", base), theirs]
    return subprocess.run(merge, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize(
    "added",
    [
        "It is {glue}`run.x`, or under seven.",
        "{claim}`It is small :: run.x < 100`.",
        "| a | b |\n|-|-|\n| Under seven | {glue}`run.x` |",
        "```{worked}\na = run.x\nb = a + 1  # nearly seven\n```",
        "```{result-table} run.rows\nSize | row\n```",
        "The last is {glue}`run.rows[-1]`.",
        "```{widget} dial\n:data: run.x\n```",
    ],
)
def test_a_passage_from_another_branch_needs_the_answer(book, added, capsys):
    first = "There are {glue}`len(run.rows)`: {glue}`sum(run.rows)` and {glue}`run.x`."
    book.write("book/_static/widgets/dial.js", "")
    book.result("run", x=6, rows=[1, 2])
    book.page(first)
    accept(book)
    base = book.read(LOCK)
    book.page(added, name="page2")
    accept(book)
    theirs = book.read(LOCK)
    (book.root / "book/page2.md").unlink()
    book.write(LOCK, base)
    book.result("run", x=9, rows=[1, 2, 3])
    accept(book, yes=True)
    book.write(LOCK, merged(book, base, book.read(LOCK), theirs))
    book.page(added, name="page2")

    [problem] = problems(book)
    assert problem.startswith("book/page2.md") and "drifted: this was accepted against" in problem
    capsys.readouterr()
    assert accept(book) == 1
    assert "\n    book/page2.md:" in capsys.readouterr().out
    assert problems(book) == [problem]
    assert accept(book, yes=True) == 0
    assert problems(book) == []


def test_branches_that_touch_different_values_merge_green(book):
    text = " ".join(f"{name} is {{glue}}`run.{name}`." for name in "ABCD")
    book.page(text)
    sides = []
    for changed in ({}, {"A": 5}, {"D": 7}):
        book.write(LOCK, sides[0] if sides else "")
        book.result("run", **dict.fromkeys("ABCD", 1) | changed)
        accept(book, yes=True)
        sides.append(book.read(LOCK))
    book.result("run", A=5, B=1, C=1, D=7)
    book.write(LOCK, merged(book, *sides))
    assert problems(book) == []


def test_a_sentence_survives_reflowing_moving_and_naming(book):
    book.result("run", top=[{"p": 1}], y=2)
    book.page("First e.g. it is {glue}`run.top[0].p`. Then {claim}`it is big :: run.y > 1`.")
    accept(book)
    body = "Then {claim}`it is\nbig :: big`.\n\nNew words.\nFirst e.g.\nit  is {glue}`best.p`."
    book.page(body, front="---\nshelf:\n  names:\n    best: run.top[0]\n    big: run.y > 1\n---\n")
    assert problems(book) == []


def test_a_reworded_sentence_is_locked_unasked(book):
    book.result("run", x=1)
    book.page("It is {glue}`run.x`.")
    accept(book)
    book.page("It is only {glue}`run.x`.")
    assert problems(book) == [
        'book/page.md:3: not accepted: "It is only _." is new or reworded; run `shelf accept`'
    ]
    assert accept(book) == 0
    assert problems(book) == [] and "It is _" not in book.read(LOCK)


def rows(*labels):
    return {"rows": [label | {"seconds": 10.5} for label in labels]}


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("rows[0].seconds", lambda a, b: rows({"rank": 1, "of": a}, {"rank": 2, "of": b})),
        ("rows[0].seconds", lambda a, b: rows({"rank": 1, "n": ord(a)}, {"rank": 2, "n": ord(b)})),
        ("rows[0].seconds", lambda a, b: rows({"rate": ord(a) / 10}, {"rate": ord(b) / 10})),
        ("rows[0].seconds", lambda a, b: rows({"set": {"k": a}}, {"set": {"k": b}})),
        ("rows[0].seconds", lambda a, b: rows(*({"m": m, "d": d} for m in "xy" for d in (a, b)))),
        ('rows[m="x"][0].seconds', lambda a, b: rows({"m": "x", "d": a}, {"m": "x", "d": b})),
        ("deep[0].rows[1].seconds", lambda a, b: {"deep": [rows({"name": a}, {"name": b})]}),
        ("all[0].rows[0].seconds", lambda a, b: {"all": [rows({}) | {"of": n} for n in (a, b)]}),
        ("pairs[0][1]", lambda a, b: {"pairs": [[a, 10], [b, 10]]}),
        ("seconds[0]", lambda a, b: {"names": [a, b], "seconds": [10.5, 10.5]}),
    ],
)
def test_rows_cannot_swap_under_an_index(book, path, shape):
    record(book, shape("a", "b"))
    book.page(f"The first took {{glue}}`run.{path}:.0f` s.")
    assert accept(book) == 0
    record(book, shape("b", "a"))
    [problem] = problems(book)
    assert "drifted: row(run." in problem
    assert accept(book) == 1


def test_what_does_not_name_a_row_may_change(book):
    def measured(n, **more):
        rows = [
            {"reply": f"{name}{n}", "note": f"{n}{name}", **more, "name": name, "seconds": 9.5}
            for name in "ab"
        ]
        record(book, {"rows": rows, "timed": rows[:: 1 if n else -1]}, varies=["**.reply"])

    measured(0)
    book.page(
        "{glue}`run.rows[0].seconds:.0f`. {claim}`All are quick :: max(run.timed[*].seconds) < 99`."
        ' One took {glue}`run.timed[name="a"].seconds:.0f`.'
    )
    assert accept(book) == 0
    measured(1, label="new")
    assert problems(book) == []


@pytest.mark.parametrize(
    ("use", "matters"),
    [
        (TABLE % "", True),
        (TABLE % ":rows: 0:1", True),
        ("{glue}`sum(run.by[0:1])`", True),
        ("```{widget} dial\n:data: run.by\n```", True),
        (TABLE % ":rows: a, b", False),
        ("{glue}`sum(run.by.*)`", False),
    ],
)
def test_the_order_of_keys_is_locked_where_it_shows(book, use, matters):
    book.write("book/_static/widgets/dial.js", "")
    book.result("run", by={"a": 1, "b": 1})
    book.page(use)
    accept(book)
    book.result("run", by={"b": 1, "a": 1})
    assert any("drifted: keys(run.by" in line for line in problems(book)) == matters
    assert accept(book) == matters


def test_a_printed_key_cannot_be_renamed(book):
    book.result("run", by={"a": 1})
    book.page("```{result-table} run.by\nModel | key\n```")
    accept(book)
    book.result("run", by={"z": 1})
    assert 'keys(run.by) was ["a"]' in problems(book)[0]


def test_format_1_is_judged_by_what_it_holds_and_upgraded_whole(book):
    book.write(LOCK, "# format 1\nrun.rows[0].seconds = 10.0 ±30%\nrun.y = 1\n")
    record(book, rows({"name": "a"}) | {"y": 1})
    book.page("It took {glue}`run.rows[0].seconds:.0f` s. Then {glue}`run.y`.")
    assert problems(book) == []
    assert accept(book, only="run.y") == 0
    assert problems(book) == []
    assert "# format 2\n" in book.read(LOCK) and "seconds = 10.0 ±30%" in book.read(LOCK)


@pytest.fixture
def at_the_prompt(book, monkeypatch):
    """Runs an accept of x: 1 → 2, and something else while it waits for the answer."""
    book.result("run", x=1, y=1)
    book.page("First {glue}`run.x`. Second {glue}`run.y`.")
    accept(book)
    book.result("run", x=2, y=1)

    def run(meanwhile):
        monkeypatch.setattr("sys.stdin.isatty", lambda: True)
        monkeypatch.setattr("builtins.input", lambda _: (meanwhile(), "y")[1])
        return accept(book)

    return run


def test_a_value_that_arrives_during_the_prompt_is_not_accepted(book, at_the_prompt):
    assert at_the_prompt(lambda: book.result("run", x=3, y=1)) == 1
    assert "run.x was 2 (exact) and is now 3" in problems(book)[0]


@pytest.mark.parametrize(("x", "only"), [(2, "run.y"), (3, "*")])
def test_an_accept_during_the_prompt_is_kept(book, at_the_prompt, x, only):
    def meanwhile():
        book.result("run", x=x, y=5)
        book.shelf("accept", "--yes", "--only", only, status=0)

    assert at_the_prompt(meanwhile) == 0
    assert book.read(LOCK).endswith(f"run.x = {x}\nrun.y = 5\n")
    assert problems(book) == []


@pytest.mark.parametrize(
    ("condition", "passes"),
    [("run.watts < 99", False), ("run.count < 99", False), ("run.seconds < 99", True)],
)
def test_a_claim_on_a_varying_number_needs_a_precision(book, condition, passes):
    record(book, {"watts": 5.5, "count": 5, "seconds": 5.5}, varies=["*"])
    book.page(f"{{glue}}`run.watts:.0f` is {{claim}}`little :: {condition}`.")
    assert ["VARIES with no precision" in line for line in book.problems()] == [True] * (not passes)


def test_a_sentence_moved_to_another_page_is_new_there(book):
    book.result("run", x=1)
    book.page("It is {glue}`run.x`.")
    accept(book)
    (book.root / "book/page.md").rename(book.root / "book/page2.md")
    assert problems(book)[0].startswith("book/page2.md:3: not accepted")


def test_accepts_at_the_same_time_keep_each_others_values(book):
    book.page(" ".join(f"{name} is {{glue}}`run.{name}`." for name in "ABC"))
    book.result("run", A=1, B=1, C=1)
    accept(book)
    book.result("run", A=2, B=2, C=2)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: book.shelf("accept", "-y", "--only", f"run.{name}"), "ABC"))
    assert problems(book) == []
