"""The edges of each verdict."""

import json

import pytest


@pytest.mark.parametrize(
    ("citation", "cause"),
    [
        ("rnu.x", "there is no lab/out/rnu.json; did you mean run?"),
        ("run.items[2]", "is a list of 2"),
        ("run.items[-3]", "is a list of 2"),
        ("run.x.y", "run.x is a single value"),
        ("run.nothing", "is null"),
        ("run.nan", "is NaN"),
        ("run.inf", "is infinite"),
        ("run.items", "holds several values"),
        ("run.x:d", "does not fit 2.9"),
        ("run.word:.1f", "does not fit the string"),
        ("run.flag:.0%", "does not fit true"),
        ("run.x:nonsense", "is not a format"),
        ("run.x / run.zero", "is not defined"),
        ("log(run.zero)", "is not defined"),
        ("(-run.x) ** 0.5", "is not defined"),
        ("len(run.items[0:1])", "takes one whole recorded list"),
        ("run.word * 3", "needs numbers"),
        ("0.45 * 100:.0f", "names no recorded value"),
        ("gap.x", "the lab is unexecuted (no meter)"),
    ],
)
def test_missing(book, citation, cause):
    nan, inf = float("nan"), float("inf")
    book.result(
        "run", x=2.9, items=[1, 2], nothing=None, nan=nan, inf=inf, word="a", flag=True, zero=0
    )
    book.write("lab/out/gap.json", '{"_meta": {"status": "unexecuted", "cause": "no meter"}}')
    book.page(f"One line,\nthen {{glue:text}}`{citation}`.")
    [problem] = book.problems()
    assert problem.startswith("book/page.md:4: missing")
    assert cause in problem


def test_every_place_is_checked_on_its_own_line(book):
    book.write("book/a.png", "")
    book.write("book/_parts/part.txt", "\n{glue}`run.included`\n")
    book.write(
        "book/page.md",
        """\
        # Of {glue}`run.heading`

        | a | b |
        |---|---|
        | x | y |
        | x | {glue}`run.cell` |

        $$
        x = 1 \\\\
        y = {glue}`run.display`
        $$

        ::::{note} With {glue}`run.title`
        :::{figure} a.png
        :width: 300px
        :alt: {glue}`run.alt`

        - a caption
          with $x = {glue}`run.inline`$
        :::
        ::::

        ![{glue}`run.image`](a.png) and [{glue}`run.link`](page.md)

        ```{include} _parts/part.txt
        ```

        `` {glue}`run.code` `` <!-- {glue}`run.comment` -->

        % {glue}`run.remark`

        ```text
        {glue}`run.fenced`
        ```

        [^note]: {claim}``so {glue}`run.nested` :: run.x > 0``
        """,
    )
    book.result("run", x=1)
    found = {line.split("run.")[1].split(";")[0]: line.split(": ")[0] for line in book.problems()}
    lines = {"heading": 1, "cell": 6, "display": 10, "title": 13, "alt": 16, "inline": 19}
    lines |= {"image": 23, "link": 23, "nested": 36}
    expected = {name: f"book/page.md:{line}" for name, line in lines.items()}
    assert found == expected | {"included": "book/_parts/part.txt:2"}


def test_markdown_cells_of_a_notebook_are_checked(book):
    cell = {"cell_type": "markdown", "metadata": {}, "source": ["# T\n", "\n", "{glue}`run.x`"]}
    book.write("book/page2.ipynb", json.dumps({"cells": [cell], "metadata": {}}, indent=1))
    [problem] = book.problems()
    assert problem.startswith("book/page2.ipynb:9: missing")


def test_small_steps_cannot_add_up(book):
    book.result("run", {"x": 0.01}, x=0.5)
    book.page("{glue:text}`run.x:.2f`")
    book.shelf("accept")
    book.result("run", {"x": 0.01}, x=0.51)
    book.shelf("accept")
    assert book.problems(ignoring=()) == []
    book.result("run", {"x": 0.01}, x=0.515)
    assert "drifted: run.x was 0.5 " in book.problems()[0]


def test_a_wider_precision_does_not_hide_a_drift(book):
    book.result("run", {"x": 0.01}, x=0.5)
    book.page("{glue:text}`run.x:.1f`")
    book.shelf("accept")
    book.result("run", {"x": 0.5}, x=0.7)
    assert "drifted" in book.problems()[0]


def test_an_operand_drifts_though_the_result_does_not(book):
    book.result("run", a=6, b=3)
    book.page("{glue:text}`run.a / run.b:.0f`")
    book.shelf("accept")
    book.result("run", a=8, b=4)
    assert len(book.problems()) == 2


@pytest.mark.parametrize(
    "use",
    ["{glue}`sum(run.xs[*])`", "{glue}`run.xs[-1]`", "```{result-table} run.xs\nX | row\n```"],
)
def test_a_list_cannot_shrink_unnoticed(book, use):
    book.result("run", xs=[1, 2, 2])
    book.page(use)
    book.shelf("accept")
    book.result("run", xs=[1, 2])
    assert "drifted: len(run.xs) was 3" in book.problems()[0]


def test_a_bare_float_gets_half_of_the_finest_digit_that_any_page_prints(book):
    book.result("run", x=0.4521)
    book.page("{glue:text}`run.x:.1f`")
    book.page("{glue:text}`run.x:.1%`", name="page2")
    book.shelf("accept")
    assert "run.x = 0.4521 ±0.0005\n" in book.read("book/cited.lock")
    book.result("run", x=0.4526)
    assert book.problems(ignoring=()) == []
    book.result("run", x=0.4527)
    assert len(book.problems()) == 2


@pytest.mark.parametrize(
    ("citation", "passes"),
    [
        ("run.p:.4f", True),
        ("run.p:.5f", False),
        ("run.p:.2%", True),
        ("run.p:.3%", False),
        ("run.p * 1000:.1f", True),
        ("run.p * 1000:.2f", False),
        ("run.seconds:.2g", True),
        ("run.seconds:.0f", False),
        ("run.p / (run.p - 0.4515):.3g", False),
    ],
)
def test_too_many_digits(book, citation, passes):
    book.result("run", {"p": 0.001, "seconds": "30%"}, p=0.452135, seconds=534.0)
    book.page(f"{{glue:text}}`{citation}`")
    assert [line.split(": ")[1] for line in book.problems()] == ["too many digits"] * (not passes)


@pytest.mark.parametrize(
    ("condition", "fault"),
    [
        ("run.a > run.b", None),
        ("run.a > run.near", "could fail within"),
        ("run.a < run.b", "does not hold"),
        ("run.a == 0.5", "could fail within"),
        ("round(run.a, 1) == 0.5", None),
        ("0.48 < run.a < 0.52 and not run.n != 20", None),
        ("abs(run.a - 0.5) > 0.001 or run.n == 20", None),
        ("abs(run.a - run.near) > 0.001", "could fail within"),
        ("run.a * (1 - run.a) > 0.249", None),
        ("run.a * (1 - run.a) > 0.24995", "could fail within"),
        ('"Paris" in run.reply and run.flag', None),
        ("run.n / 3 * 3 == 20", None),
        ("run.a", "neither true nor false"),
        ("1 < 2", "names no recorded value"),
    ],
)
def test_a_claim_must_hold_throughout_its_precision(book, condition, fault):
    values = {"a": 0.5, "b": 0.4, "near": 0.49, "n": 20, "reply": "It is Paris", "flag": True}
    book.result("run", {"a": 0.01, "b": 0.01, "near": 0.01}, **values)
    book.page(f"{{claim}}`so :: {condition}`")
    assert len(book.problems()) == bool(fault)
    assert all(fault in line for line in book.problems())


def test_a_given_cannot_stand_in_for_a_result(book):
    book.result("run", x=0.45213)
    book.write("book/references.bib", "@article{miller2024,\n title={T}}\n")
    book.page(
        """
        {glue:text}`run.x:.2f`
        {given}`45.2%`
        {given}`0.452 :: chosen` {given}`0.452 :: miller2024` {given}`0.45` {given}`0.453`
        {given}`969 :: nobody`
        """
    )
    typed, missing = book.problems()
    assert typed.startswith("book/page.md:4: typed number: the given 45.2% equals run.x")
    assert missing.startswith("book/page.md:6: missing: the source 'nobody'")


def test_arithmetic_is_judged_from_the_operands_as_printed(book):
    book.result("run", {"*": 1e-5}, a=15.9651, b=15.3974, ratio=1.76420)
    steps = "```{worked}\na = run.a :%s\nb = run.b :%s\nr = exp(a - b) :.2f -> run.ratio\n```"
    book.page(steps % (".1f", ".1f"))
    [problem] = book.problems()
    assert problem.startswith(
        "book/page.md:6: bad arithmetic: from the printed operands r comes to 1.82"
    )
    book.page(steps % (".3f", ".3f"))
    assert book.problems() == []


def test_only_the_passage_that_applies_is_checked(book):
    book.page(
        """
        :::{if-executed} energy
        {glue}`energy.joules`
        :::

        :::{if-unexecuted} energy
        {glue}`energy._meta.cause`
        :::
        """
    )
    book.write("lab/out/energy.json", '{"_meta": {"status": "unexecuted", "cause": "no meter"}}')
    book.publish()
    assert book.text().endswith("no meter")
    book.result("energy", joules=12)
    book.shelf("accept")
    book.shelf("build")
    assert book.text().endswith("12")


def test_a_formula_needs_all_six_parts(book):
    book.page(":::{formula} Mean\nIn words: add, then divide.\n\n$$m$$\n\nSymbols: $m$.\n:::")
    [problem] = book.problems()
    assert "book/page.md:3: bad input: the formula lacks: Say it, Example, Check" in problem


def test_pages_outside_the_build_are_left_alone(book):
    book.page("{glue}`no.such`", name="drafts/old")
    book.page("{glue}`no.such`", name="loose")
    assert len(book.problems()) == 2
    book.write("book/_config.yml", 'exclude_patterns: ["drafts/*"]')
    assert len(book.problems()) == 1
    book.write("book/_config.yml", "only_build_toc_files: true")
    assert book.problems() == []


def test_json_output(book):
    book.page("It took 45 minutes.")
    [problem] = json.loads(book.shelf("check", "--json", status=1))["problems"]
    assert (problem["file"], problem["line"], problem["verdict"]) == (
        "book/page.md",
        3,
        "typed number",
    )


def test_bare_floats_cannot_move_the_arithmetic_printed_from_them(book):
    book.result("run", a=0.582, b=0.561)
    book.page("{glue}`run.a:.1f` {glue}`run.b:.1f` {glue}`run.a - run.b:+.3f`")
    book.shelf("accept")
    book.result("run", a=0.58201, b=0.561)
    assert book.problems(ignoring=()) == []
    book.result("run", a=0.581, b=0.562)
    assert [line.split(": ")[1] for line in book.problems()] == ["drifted"] * 2


def test_a_whole_file_is_its_values_without_meta(book):
    book.result("run", {"*": 0.001}, a=0.5, b=0.7)
    book.page("{claim}`two :: len(run) == 2 and 0.59 < sum(run.*) / len(run) < 0.61`")
    assert book.problems() == []


def test_a_step_that_names_a_result_cannot_outdo_its_precision(book):
    book.result("run", {"ratio": 0.1}, a=582, b=551, ratio=1.06)
    book.page("```{worked}\nq = run.a / run.b :.8f -> run.ratio\n```")
    assert book.problems()[0].startswith("book/page.md:4: too many digits")


def test_the_checker_reads_the_files_that_sphinx_reads(book):
    book.write("book/inc/a.txt", "```{include} b.txt\n```")
    book.write("book/inc/b.txt", "Clean.")
    book.write("book/b.txt", "It was 46.9.")
    book.write("book/d.csv", "a,b\n3,0.47\n")
    front = "---\nmyst: {substitutions: {d: {acc: it was 0.48}}}\n---\n"
    book.page(
        "```{include} inc/a.txt\n```\n\n```{csv-table}\n:file: d.csv\n```\n\n{{ d.acc | upper }}",
        front=front,
    )
    assert [line.split(": ")[0] for line in book.problems()] == [
        "book/b.txt:1",
        "book/d.csv:2",
        "book/page.md:13",
    ]


def test_a_fault_in_a_column_is_on_the_columns_line(book):
    book.result("run", rows={"qwen2.5:7b": {"x": 1}})
    book.page("```{result-table} run.rows\n:rows: qwen2.5:7b\n\nX | row.x\nY | row.y\n```")
    [problem] = book.problems()
    assert problem.startswith('book/page.md:7: missing: there is no run.rows["qwen2.5:7b"].y')
