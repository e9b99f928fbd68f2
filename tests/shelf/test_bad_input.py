"""One clear message with file and line, no traceback, and nothing lost."""

from pathlib import Path

import pytest
from sample_book import NOTEBOOK

RUN, LOCK = "lab/out/run.json", "book/cited.lock"
CONFLICT = "# format 1\n<<<<<<< HEAD\nrun.x = 1\n=======\nrun.x = 2\n>>>>>>> other\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (RUN, '{\n"x": 1,\n"y": oops}', "3: bad input: broken JSON (Expecting value)"),
        (RUN, '{\n"x": 1,\n"y": [1, 2', "3: bad input: broken JSON (the file ends too early)"),
        (RUN, "", "1: bad input: broken JSON (the file ends too early)"),
        (RUN, '{"a": {"x": 0},\n"x": 1,\n"x": 2}', '3: bad input: duplicate key "x"'),
        (RUN, '{"x": 1,\n"_meta": {\n"format": 3}}', "3: bad input: format 3 is newer"),
        (RUN, '{"x": 1,\n"_meta": []}', "2: bad input: _meta must be"),
        (RUN, '{"x": 1, "_meta": {\n"inputs": {"files": 3}}}', "2: bad input: _meta.inputs"),
        (
            RUN,
            '{"x": 1, "_meta": {\n"precision": {"x": -1}}}',
            "2: bad input: -1 is not a precision",
        ),
        (RUN, '{"x": 1, "_meta": {\n"precision": {"x[": 1}}}', "2: bad input: 'x[' is not a path"),
        (RUN, '{\n<<<<<<< HEAD\n"x": 1\n=======\n}', "2: bad input: merge-conflict marks"),
        pytest.param(RUN, "[" * 100_000, "1: bad input: nested deeper than the limit", id="deep"),
        pytest.param(RUN, "[" * 70 + "]" * 70, "1: bad input: nested deeper than", id="deepish"),
        pytest.param(RUN, '{\n"x": ' + "9" * 9000 + "}", "2: bad input: a number with", id="long"),
        (LOCK, CONFLICT, "2: bad input: merge-conflict marks"),
        (LOCK, "# format 3\nanything\n", "1: bad input: format 3 is newer"),
        (LOCK, "# format 1\nrun.x = 1\nrun.x = 2\n", "3: bad input: duplicate key run.x"),
        (LOCK, "# format 1\nrun.x = \n", "2: bad input: not `key = value"),
        ("book/page2.md", "---\ndate: 2024-13-45\n---\n", "2: bad input: broken YAML"),
        ("book/page2.md", "{strong}`` {glue}`run.x` ``", "1: bad input: {glue} does not work in"),
        ("book/page2.md", "```{note} {glue}`run.x`\nA\n```", "1: bad input: a fence of backticks"),
        ("book/_config.yml", "title: a\nb: [\n", "3: bad input: broken YAML"),
        ("book/page2.md", "---\na: b: c\n---\n# T\n", "2: bad input: broken YAML"),
        ("book/page2.md", "# T\n\n```{include} page2.md\n```\n", "1: bad input: past the limit"),
        (
            "book/page2.md",
            "# T\n\n{glue:text} `run.x`\n",
            "3: bad input: {glue:text} is not followed",
        ),
        ("book/page2.md", "# T\n\n{glue:txt}`run.x`\n", "3: bad input: there is no role"),
        ("book/page2.md", "# T\n\n<p>{glue}`run.x`</p>\n", "3: bad input: {glue} does not work in"),
    ],
)
def test_a_broken_file(book, name, text, expected):
    book.result("run", x=1)
    book.page("{glue}`run.x` and again {glue}`run.x + 1`")
    lock = book.write(LOCK, "# format 1\nrun.x = 1\n")
    book.write(name, text)
    problem, count = book.shelf("check", status=1).splitlines()
    assert problem.startswith(f"{name}:{expected}")
    assert count == "1 problem"
    assert problem in book.shelf("accept", "--yes", status=1)
    assert book.read(name) == text
    assert "run.x = 1" in lock.read_text(encoding="utf-8") or name == LOCK


def test_the_build_reports_a_broken_file_in_the_same_words(book):
    book.write(LOCK, CONFLICT)
    assert f"{LOCK}:2: bad input: merge-conflict marks" in book.jupyter_book(status=1)


def test_a_file_that_is_not_utf8(book):
    (book.root / "book/page.md").write_bytes("# T\n\nCafé\n".encode("latin-1"))
    assert book.problems() == ["book/page.md:3: bad input: not UTF-8 text; save it as UTF-8"]


def test_files_as_windows_saves_them(book):
    book.add_lab()
    book.page("{glue}`share.share:.2f`\n\n```{code-cell}\n1 +\\\n1\n```", front=NOTEBOOK)
    book.shelf("record")
    book.shelf("accept")
    for path in [*book.root.glob("book/*.*"), *filter(Path.is_file, book.root.glob("lab/**/*.*"))]:
        mark = b"" if path.suffix == ".txt" else b"\xef\xbb\xbf"
        path.write_bytes(mark + path.read_bytes().replace(b"\n", b"\r\n"))
    assert book.problems(ignoring=()) == []


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('pathlib').Path('owned').touch()",
        "run.x.__class__",
        "run.x if run.x else 0",
        "[run.x for _ in range(9)]",
        "run.x * 9 ** 9 ** 9 ** 9",
        "exp(exp(exp(run.x + 9)))",
        "round(run.x, 10 ** 9)",
        "run.word * 10 ** 12",
        "run.x * 1e999",
        "run.x:999999999d",
        "run.x:.999999999f",
        "sum(run.many[*])",
        pytest.param("(" * 400 + "run.x" + ")" * 400, id="brackets"),
        pytest.param("-" * 900 + "run.x", id="signs"),
        pytest.param("run.x" + "+1" * 490, id="terms"),
        pytest.param("run.x" + "<2" * 490, id="comparisons"),
        pytest.param("run.x + " * 50_000 + "1", id="huge"),
    ],
)
def test_a_hostile_or_huge_expression(book, expression, monkeypatch):
    monkeypatch.chdir(book.root)
    book.result("run", x=1, word="a", many=[1] * 10_001)
    book.page(f"{{glue:text}}`{expression}`")
    [problem] = book.problems()
    assert problem.startswith("book/page.md:3: ")
    assert len(problem) < 300
    assert not (book.root / "owned").exists()


@pytest.mark.parametrize(
    "call", [["check", "nowhere"], ["run", "nothing"], ["keep", "x"], ["check", "--what"], ["what"]]
)
def test_a_wrong_call_exits_with_2(book, call):
    assert "Error" in book.shelf(*call, status=2)
