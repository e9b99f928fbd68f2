"""What comes out of a real build."""

import os
import re

import pytest
from sample_book import SampleBook

from shelf.citing.typesetting import symbol
from shelf.render.sidebar import move_mark

HOSTILE = (
    r"<script>alert(1)</script> </script> $\frac{1}{$ \(x\) {glue}`run.p` "
    '**b** "q" -- 5% &amp; #1'
)
PAGE = r"""
## At {glue:text}`run.p:.0%`

Prose {glue:text}`run.p:.1%`, {glue}`run.n:,d`, {glue:text}`run.tiny:.1e`,
{glue:text}`run.n / run.k:.1f`,
{glue:text}`run.counts["New \"York\""]`, {claim}``*above* {given}`0.4` :: run.p > 0.4``.
A [link of {glue}`run.k`](index.md) and ![Alt {glue:text}`run.p:.1%`](dot.svg).

Inline $p = {glue:text}`run.p:.1%`$ and

$$n = {glue:text}`run.n:,d` \times {glue:text}`run.tiny:.1e` + {given}`1,000`
\text{ at {glue}`run.tiny:.1e`}$$

Said {glue:text}`run.said` and $s = {glue:text}`run.said`$.

:::{figure} dot.svg
:alt: Figure at {glue:text}`run.p:.0%` of {glue:text}`run.said`
Caption {glue:text}`run.k`.
:::

```{include} _part.txt
```

```{result-table} run.rows
:caption: Rows of {glue}`run.k`.

Rank | index + 1
Name | row.name
$|p|$ | {row.p:.0%} of {run.counts[key]} in $x_{i}$
```

::::{formula} Share
:label: share

In words: the part over the whole.

$$p = k / n$$ (share-equation)

Symbols: $k$ is the part.

Say it: "k over n".

Example: ours.

```{worked}
k = run.k
x_bar = -0.5
p_hat = k / run.n :.6f       # the share
s = sqrt(p_hat * (1 - x_bar)) ** 2 :.2e
```

Check: it is at most 1.
::::

:::{exercise} Why {glue}`run.k`
:label: easy
Why?
:::

```{solution} easy
:class: dropdown
Secret answer {glue}`run.k`.
```
"""
SHELF = "```{formula-sheet}\n```\n\n" + "".join(
    f"```{{shelf}} {name}\n```\n\n"
    for name in ["models", "data", "results", "machines", "quoted", "gaps"]
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = SampleBook(tmp_path_factory.mktemp("built"))
    rows = {"a": {"name": "<i>A</i>", "p": 0.25}, "b": {"name": "B", "p": 0.75}}
    counts = {'New "York"': 3, "a": 11, "b": 12}
    values = {"p": 0.452135, "n": 1234567, "k": 300, "tiny": 1.23e-5, "said": HOSTILE}
    book.result("run", {"p": 0.0001}, **values, counts=counts, rows=rows)
    book.add_lab()
    book.write("lab/out/energy.json", '{"_meta": {"status": "unexecuted", "cause": "no meter"}}')
    book.write("book/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    book.write("book/_part.txt", "Included {glue:text}`share.share:.3f`.")
    book.page(PAGE)
    book.page(SHELF, name="page2")
    book.publish()
    return book


def test_values_stand_in_every_place(built):
    text, html = built.text(), built.html()
    assert "At 45%" in text
    assert "Prose 45.2%, 1,234,567, 1.2 × 10⁻⁵, 4115.2, 3, above 0.4. A link of 300" in text
    assert "Caption 300." in text and "Included 0.375." in text and "Rows of 300." in text
    assert [image["alt"] for image in html.article("img")] == [
        "Alt 45.2%",
        f"Figure at 45% of {HOSTILE}",
    ]
    cells = [[cell.get_text() for cell in row("td")] for row in html.select("tbody tr")]
    assert cells == [
        ["1", "<i>A</i>", r"25% of 11 in \(x_{i}\)"],
        ["2", "B", r"75% of 12 in \(x_{i}\)"],
    ]
    assert html.select("a a") == []


def test_a_headings_anchor_holds_no_number(built):
    assert built.html().select_one("section#at > h2").get_text().startswith("At 45%")


def test_a_string_stays_text(built):
    assert f"Said {HOSTILE} and" in built.text()
    for name in ("page", "_shelf/run"):
        assert not any(script.string == "alert(1)" for script in built.html(name)("script"))


def test_each_link_lands_on_its_value(built):
    links = {link["href"] for link in built.html().select("a.cited")}
    links |= set(re.findall(r"\\href\{(.*?)\}", built.text()))
    assert len(links) > 10
    for link in links:
        name, anchor = link.split(".html#")
        assert built.html(name).find("tr", id=anchor), link
    row = built.html("_shelf/run").find(id="run.p")
    assert [cell.get_text() for cell in row("td")] == ["run.p", "0.452135", "±0.0001", "Title"]


def test_the_script_and_the_raw_json_are_one_link_away(built):
    script, raw = (link["href"] for link in built.html("_shelf/share").select(".links a"))
    assert built.html(f"_shelf/{script[:-5]}").pre.get_text() == built.read("lab/share.py")
    assert built.read(f"book/_build/html/_shelf/{raw}") == built.read("lab/out/share.json")


@pytest.mark.parametrize(
    ("name", "tex"),
    [
        ("p_tilde", r"\tilde{p}"),
        ("p_hat_1", r"\hat{p}_{1}"),
        ("a_prime_0", "a'_{0}"),
        ("ell", r"\ell"),
        ("z_max", r"z_{\text{max}}"),
    ],
)
def test_a_worked_name_is_set_as_its_formula_sets_it(name, tex):
    assert symbol(name) == tex


def test_a_worked_step_shows_symbols_operands_and_result(built):
    steps = [
        re.sub(
            r"\\href\{.*?\}|\\class\{.*?\}|\\displaystyle|\\left|\\right|\\[()]|[{} ]",
            "",
            step.get_text(),
        )
        for step in built.html().select(".worked-step")
    ]
    assert steps == [
        "k=300",
        r"\barx=-0.5",
        r"\hatp=\frack1,234,567=\frac3001,234,567\approx0.000243theshare",
        r"s=\sqrt\hatp\times(1-\barx)^2=\sqrt0.000243\times(1-(-0.5))^2\approx3.65\times10^-4",
    ]


def test_the_formula_sheet_and_the_shelf_are_generated(built):
    text = built.text("page2")
    assert "Share In words: the part over the whole." in text and "Symbols: " in text
    assert "Say it" not in text
    assert "Question: How large is the share? Script: lab/share.py Cited in: Title" in text
    assert "energy Why it has no result: no meter" in text


def test_a_build_can_leave_the_solutions_out(built):
    assert "Secret answer 300" in built.text()
    built.shelf("build", "--no-solutions")
    files = [
        path for path in (built.root / "book/_build/no-solutions/html").rglob("*") if path.is_file()
    ]
    assert any(b"Why?" in path.read_bytes() for path in files)
    assert not any(b"secret answer" in path.read_bytes().lower() for path in files)


def test_maths_renders_with_no_network_and_no_error(built, visit):
    page = visit(built.site, "page")
    assert page.locator("[data-mjx-error], mjx-container svg [fill=red]").count() == 0
    formulas = page.locator("mjx-assistive-mml").all_text_contents()
    spoken = [re.sub(r"\s", "", formula) for formula in formulas]
    assert spoken[0] == "p=45.2%"
    assert spoken[1] == "n=1,234,567×1.2×10−5+1,000at1.2×10−5"
    assert spoken[2] == "s=" + HOSTILE.replace(" ", "")


def test_the_card_by_mouse(built, visit):
    page = visit(built.site, "page")
    card = page.locator("#shelf-card")
    page.locator("a.cited", has_text="0.375").hover()
    card.wait_for()
    for fact in [
        "0.375",
        "±0.001",
        "share.share",
        "lab/out/share.json",
        "CPU",
        "shelf run share --force",
    ]:
        assert fact in card.inner_text()
    page.locator("a.cited", has_text="4115.2").hover()
    card.get_by_text("run.n / run.k").wait_for()
    assert "run.n = 1234567 (exact)" in card.inner_text() and "run.k = 300" in card.inner_text()
    page.mouse.move(0, 0)
    card.wait_for(state="hidden")
    page.locator("mjx-container svg a").first.hover()
    card.get_by_text("0.452135").wait_for()
    page.locator("mjx-container svg a").first.click()
    assert "0.452135" in page.locator("tr:target").inner_text()


def test_the_card_by_keyboard(built, visit):
    page = visit(built.site, "page")
    card = page.locator("#shelf-card")
    page.locator("p a.cited").first.focus()
    page.keyboard.press("Tab")
    assert "1234567" in card.inner_text()
    page.keyboard.press("Escape")
    assert card.is_hidden()
    page.locator("mjx-container").first.focus()
    page.keyboard.press("Tab")
    assert "run.n" in card.inner_text() and "run.tiny" in card.inner_text()
    page.keyboard.press("Enter")
    assert "1234567" in page.locator("tr:target").inner_text()


def test_the_card_by_touch_on_a_phone(built, visit):
    page = visit(built.site, "page", has_touch=True, viewport={"width": 375, "height": 700})
    link = page.locator("a.cited", has_text="4115.2")
    link.tap()
    box = page.locator("#shelf-card").bounding_box()
    assert page.url.endswith("page.html") and box["x"] >= 0 and box["x"] + box["width"] <= 375
    link.tap()
    assert "1234567" in page.locator("tr:target").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_link_works_without_javascript(built, visit):
    page = visit(built.site, "page", java_script_enabled=False)
    page.locator("a.cited", has_text="0.375").click()
    assert "share.share" in page.locator("tr:target").inner_text()


def test_pages_follow_a_json_file_put_back_with_an_older_time(book):
    book.result("run", {"x": 0.01}, x=0.5)
    book.write("book/page.md", "# Of {glue:text}`run.x:.3f`\n")
    book.write("book/_part.txt", "$x = {glue:text}`run.x:.3f`$")
    book.page("```{include} _part.txt\n```", name="page2")
    book.page("No number here.", name="page3")
    book.shelf("accept")
    book.jupyter_book()
    os.utime(book.result("run", {"x": 0.01}, x=0.507), (1e9, 1e9))
    assert "0 added, 2 changed" in re.sub(r"\x1b\[[\d;]*m", "", book.jupyter_book())
    assert "0.507" in book.text() and "0.507" in book.text("page2")
    assert "Of 0.507" in book.html("page3").select_one("nav.bd-links").get_text()
    assert "0.507" in book.html("_shelf/run").get_text()


def test_shelf_build_gates_a_book_that_does_not_list_the_extension(book):
    book.write("book/_config.yml", "title: Plain\n")
    book.result("run", x=7)
    book.page("It is {glue:text}`run.x`.")
    assert "not accepted" in book.shelf("build", status=1)
    book.publish()
    assert "It is 7." in book.text()


def test_a_citation_that_only_sphinx_meets_still_fails_every_build(book):
    book.result("run", x=7)
    book.page('{{ "{gl" ~ "ue}`run.x`" }}')
    for _ in range(2):
        assert "`run.x` stands where `shelf check` cannot see it" in book.shelf("build", status=1)


def test_the_shared_sidebar_is_the_one_that_the_theme_would_make(book):
    names = ["a/one", "a/two", "a/three", "a/four", "a/five", "a/six", "a/seven", "page"]
    for name in names:
        book.write(f"book/{name}.md", f"# Page *{name}*\n\n## Inside\n")
    book.write(
        "book/_toc.yml",
        """\
        format: jb-book
        root: index
        parts:
        - {caption: First, numbered: true, chapters: [file: a/one, file: a/two, file: page]}
        - caption: Second
          chapters:
          - {file: a/three, sections: [file: a/four, file: a/five]}
          - file: a/six
          - file: a/seven
        """,
    )

    def sidebars():
        book.jupyter_book("--all")
        menus = [str(book.html(name).select_one("nav.bd-links")) for name in names]
        # shelf wraps the front page's title, to keep it text.
        plain = r'\s*(?:<span class="mathjax_ignore">)?Home(?:</span>)?\s*'
        return [re.sub(plain, "Home", menu) for menu in menus]

    shared = sidebars()
    book.edit("book/_config.yml", "shelf, ", "")
    assert shared == sidebars()
    # The theme adds `active` to what Sphinx renders.
    first, second = (sidebar.replace("current active", "current") for sidebar in shared[:2])
    assert move_mark(first, "one.html", "two.html") == second


def test_a_negative_value_is_bracketed_where_maths_needs_it(book):
    book.result("run", x=-0.53)
    book.page("${glue}`run.x:.2f`^2$, $1 - {glue}`run.x:.2f`$ and $y = {glue}`run.x:.2f`$")
    book.publish()
    assert [r"\left(" in each.get_text() for each in book.html().select(".math")] == [
        True,
        True,
        False,
    ]
