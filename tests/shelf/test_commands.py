"""accept, run, verify, keep, trace and serve."""

import os
import re
import subprocess
import sys
import time
from urllib.request import urlopen

import pytest

DOUBLE = """\
from lab.kit.factor import FACTOR
from shelf import Lab
import time

PRECISION = {"twice": 0.001, "now": 0.001}
VARIES = ["now"]

def measure(lab):
    return {"twice": FACTOR * lab.result("share")["share"], "now": time.time()}

if __name__ == "__main__":
    Lab.main(measure)
"""


@pytest.fixture
def two_labs(book):
    book.write("lab/double.py", DOUBLE)
    book.write("lab/kit/factor.py", "FACTOR = 2\n")
    book.add_lab()
    book.page("First this. Twice it is {glue:text}`double.twice:.2f`. Then that.")
    book.shelf("accept")
    return book


def test_accept_shows_the_sentence_and_needs_an_answer(book):
    book.result("run", x=1, y=2)
    book.page("First this. It is {glue}`run.x`. Then {glue}`run.y`.")
    book.shelf("accept")
    book.result("run", x=5, y=6)
    output = book.shelf("accept", status=1)
    assert "run.x: 1 (exact) → 5 (exact)\n    book/page.md:3: It is 5.\n" in output
    assert book.read("book/cited.lock").endswith("run.x = 1\nrun.y = 2\n")
    book.shelf("accept", "--yes", "--only", "run.y")
    assert book.read("book/cited.lock").endswith("run.x = 1\nrun.y = 6\n")
    book.page("Only {glue}`run.y`.")
    book.shelf("accept")
    assert book.read("book/cited.lock").endswith("precision.\nrun.y = 6\n")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 1)])
def test_accept_asks_on_a_terminal(book, answer, status):
    book.write("book/cited.lock", "run.x = 1\n")
    book.result("run", x=5)
    book.page("{glue}`run.x`")
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    book.shelf("accept", stdin=terminal, status=status)
    assert len(book.problems()) == status


def test_accept_clears_neither_a_missing_value_nor_a_false_claim(book):
    book.write("book/cited.lock", "run.gone = 1\n")
    book.result("run", x=5)
    book.page("{glue}`run.gone` {claim}`small :: run.x < 3`")
    assert "2 problems that accepting cannot clear" in book.shelf("accept", "--yes", status=1)
    assert "run.gone = 1" in book.read("book/cited.lock")
    assert len(book.problems()) == 2


def test_run_follows_dependencies_and_skips_what_is_fresh(two_labs):
    assert two_labs.shelf("run") == "share: up to date\ndouble: up to date\n"
    two_labs.write("lab/inputs/count.txt", "4\n")
    [stale] = two_labs.problems()
    assert "lab/inputs/count.txt changed" in stale
    assert stale.endswith("book/page.md:3: Twice it is 0.75.")
    two_labs.shelf("run", "double")
    assert two_labs.values("double")["twice"] == 1.0
    assert [line.split(": ")[1] for line in two_labs.problems()] == ["drifted"]


def test_a_new_precision_needs_no_new_run(two_labs):
    measured = two_labs.values("double")["now"]
    two_labs.edit("lab/double.py", '"twice": 0.001', '"twice": 0.002')
    assert "without measuring again" in two_labs.problems()[0]
    two_labs.shelf("run")
    assert two_labs.values("double")["now"] == measured
    assert "precision of double.twice was ±0.001 and is now ±0.002" in two_labs.problems(())[0]


def test_swapping_a_model_lists_the_sentences_to_reread(book):
    roster = 'profile = "default"\n[default.small]\nid = "a/b"\nlicence = "MIT"\n'
    roster += '[other.small]\nid = "c/d"\n'
    book.write("lab/models.toml", roster)
    book.write(
        "lab/named.py",
        "from shelf import Lab\nfrom shelf.recording.lab import use_model\n"
        'Lab.main(lambda lab: {"name": use_model(lab.project, "small")["name"]})\n',
    )
    book.shelf("run")
    book.page("We use {glue}`named.name`.")
    book.edit("lab/models.toml", "MIT", "BSD")
    assert book.problems() == []
    book.edit("lab/models.toml", 'profile = "default"', 'profile = "other"')
    [stale] = book.problems()
    assert "the model 'small' in lab/models.toml changed" in stale and "We use b." in stale


def test_verify_catches_a_change_to_the_kit_and_forgives_what_varies(two_labs):
    before = two_labs.read("lab/out/double.json")
    output = two_labs.shelf("verify", "--quick")
    assert "share: reproduced 1 values of its probe" in output
    assert "double: differs where it depends on the machine\n    now: " in output
    two_labs.write("lab/kit/factor.py", "FACTOR = 2.01\n")
    assert "lab/kit/factor.py (FACTOR) changed" in two_labs.problems()[0]
    assert "twice: recorded 0.75 (±0.001), now 0.75374" in two_labs.shelf("verify", status=1)
    assert two_labs.read("lab/out/double.json") == before


def test_keep_needs_the_probe_to_pass_and_shows_its_reason(book):
    book.add_lab()
    book.edit("lab/share.py", '"eighth": 1 / 8', '"eighth": 1 / 7')
    assert "its probe gives other values" in book.shelf("keep", "share", "--reason", "x", status=1)
    book.edit("lab/share.py", "1 / 7", "2 / 16")
    book.shelf("keep", "share", "--reason", "Only the spelling changed")
    book.page("```{shelf} results\n```")
    book.publish()
    assert "Only the spelling changed" in book.text()
    book.edit("lab/share.py", "2 / 16", "4 / 32")
    assert "stale" in book.problems()[0]
    book.write("lab/inputs/count.txt", "4\n")
    assert "only changed code can be kept" in book.shelf("keep", "share", "--reason", "x", status=1)


def test_trace_takes_a_key_or_a_number_as_printed(book):
    book.add_lab()
    book.page("It is {glue:text}`share.share:.1%`, or {glue:text}`-share.share * 1e4:,.0f` less.")
    by_key = book.shelf("trace", "share.share")
    for fact in [
        "0.375",
        "±0.001",
        "lab/out/share.json",
        "lab/share.py",
        "CPU",
        "book/page.md:3: It is 37.5%",
    ]:
        assert fact in by_key
    assert book.shelf("trace", "37.5%") == by_key
    assert by_key in book.shelf("trace", "-3750")
    assert "No page prints" in book.shelf("trace", "12", status=1)
    assert "did you mean share.share?" in book.shelf("trace", "share.shar", status=1)


def test_serve_shows_a_draft_and_follows_an_edit(book):
    book.result("run", x=7)
    book.page("It is {glue}`run.x`.")
    command = [sys.executable, "-m", "shelf", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=book.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stdout)
            address = next(filter(None, addresses))[0]
            first = urlopen(f"{address}page.html").read().decode()
            assert ">7</a>" in first and "not accepted" in first
            book.result("run", x=8)
            deadline = time.monotonic() + 90
            while ">8</a>" not in urlopen(f"{address}page.html").read().decode():
                assert time.monotonic() < deadline
                time.sleep(0.3)
        finally:
            server.terminate()
