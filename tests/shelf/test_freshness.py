"""Labs, figures and cells really run, and then what they rested on changes."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest
from sample_book import NOTEBOOK, SampleBook

HERE = Path(__file__).parent
WAIT = """
def wait(name):
    import os, time
    if os.getenv("WAIT"):
        open(f".{name}", "w").close()
        while os.path.exists(f".{name}"):
            time.sleep(0.02)
"""


def lab(book, body, name="lab/m.py"):
    arguments = "measure, probe" if "def probe" in body else "measure"
    ending = f'\nif __name__ == "__main__":\n    Lab.main({arguments})\n'
    book.write(name, f"from shelf import Lab\n{WAIT}{dedent(body)}{ending}")


class Paused:
    """Starts a command, holds it where its lab calls `wait`, and lets it finish on leaving."""

    def __init__(self, book, *command):
        self.mark = book.root / ".here"
        self.process = subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=book.root,
            env=os.environ | {"WAIT": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def __enter__(self):
        while not self.mark.exists():
            assert self.process.poll() is None, self.process.stdout.read()
            time.sleep(0.02)
        return self

    def __exit__(self, *_):
        while self.process.poll() is None:
            self.mark.unlink(missing_ok=True)
            time.sleep(0.02)
        self.output = self.process.communicate()[0]


GATHER = """\
import importlib, json, subprocess, sys
from pathlib import Path
from shelf import recorded

def gather():
    from lab.kit.late import late
    inputs = Path("lab/inputs")
    plugin = importlib.import_module("lab.kit." + "plugin")
    script = subprocess.run([sys.executable, "lab/kit/script.py"], capture_output=True, text=True)
    Path("lab/made.txt").write_text("its own")
    return [
        late(), plugin.VALUE, script.stdout, Path("lab/made.txt").read_text(),
        sorted(path.name for path in (inputs / "many").iterdir()), (inputs / "optional").exists(),
        open("lab/inputs/direct.txt").read(), Path("data/near.txt").read_text(),
        (inputs / "weighed.txt").stat().st_size,
        list(recorded("up." + "by")), recorded("up")["_meta"]["note"],
    ]

def unused():
    return "never"
"""
UPSTREAM = '{"_meta": {"note": "read", "date": "unread"}, "by": {"a": 1, "b": 2}}'
MADE = ["book/page.md", "lab/figures/m.py", "lab/out/m.json"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A lab, a figure and a cell that all call one function."""
    book = SampleBook(tmp_path_factory.mktemp("made"))
    for name, text in {
        "lab/kit/gather.py": GATHER,
        "lab/kit/late.py": "def late():\n    return 1  # why\n",
        "lab/kit/plugin.py": "VALUE = 2\n",
        "lab/kit/script.py": "# /// script\n# dependencies = []\n# ///\nprint(3)\n",
        "lab/inputs/many/a.txt": "",
        "lab/inputs/direct.txt": "4",
        "lab/inputs/unread.txt": "5",
        "lab/inputs/weighed.txt": "5",
        "data/near.txt": "6",
        "lab/out/up.json": UPSTREAM,
        "lab/figures/m.py": """\
            from matplotlib.figure import Figure
            from lab.kit.gather import gather
            def draw_all(up):
                return Figure().suptitle(str(gather())).figure
            def draw_little(up):
                return Figure().suptitle("little").figure
            """,
    }.items():
        book.write(name, text)
    lab(book, "from lab.kit.gather import gather\ndef measure(lab): return {'all': gather()}")
    cell = "from lab.kit.gather import gather\nprint(gather())"
    book.page(f"```{{code-cell}}\n{cell}\n```", front=NOTEBOOK)
    book.shelf("run")
    book.shelf("record")
    assert book.problems() == []
    return book


@pytest.fixture
def copy(made, book):
    shutil.copytree(made.root, book.root, dirs_exist_ok=True)
    return book


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("lab/kit/late.py", "def late():\n    return 0\n", "lab/kit/late.py (late)"),
        ("lab/kit/plugin.py", "VALUE = 0\n", "lab/kit/plugin.py (VALUE)"),
        ("lab/kit/script.py", "print(3)\n", "lab/kit/script.py"),
        ("lab/inputs/many/b.txt", "", "the list of files in lab/inputs/many"),
        ("lab/inputs/optional", "", "lab/inputs/optional"),
        ("lab/inputs/direct.txt", "0", "lab/inputs/direct.txt"),
        ("lab/inputs/weighed.txt", "longer", "lab/inputs/weighed.txt"),
        ("data/near.txt", "0", "data/near.txt"),
        ("lab/out/up.json", UPSTREAM.replace('"a": 1, "b": 2', '"b": 2, "a": 1'), "the values in"),
        ("lab/out/up.json", UPSTREAM.replace('"read"', '"new"'), "_meta.note in lab/out/up.json"),
    ],
)
def test_a_lab_a_figure_and_a_cell_go_stale_alike(copy, name, text, cause):
    copy.write(name, text)
    assert sorted({x.partition(":")[0] for x in copy.problems() if cause in x}) == MADE


def test_what_none_of_them_used_changes_nothing(copy):
    copy.edit("lab/kit/gather.py", "never", "not once")
    copy.edit("lab/kit/late.py", "why", "because")
    copy.edit("lab/out/up.json", "unread", "later")
    copy.edit("book/page.md", "print(gather())", "print(gather())  # a remark")
    for name in ("lab/inputs/unread.txt", "lab/inputs/many/.DS_Store", "lab/made.txt"):
        copy.write(name, "0")
    # Data beside the project is often not in git, so a build cannot ask for it.
    shutil.rmtree(copy.root / "data")
    assert copy.problems() == []


def test_accept_lists_what_is_stale_and_fails_only_for_a_result(copy):
    copy.edit("lab/figures/m.py", '"little"', '"small"')
    copy.edit("book/page.md", "print(", "print(1, ")
    assert "2 problems that accepting cannot clear" in copy.shelf("accept")
    copy.write("lab/inputs/direct.txt", "0")
    assert "lab/out/m.json:1: stale" in copy.shelf("accept", status=1)


def test_one_figure_of_a_module_goes_stale_alone(copy):
    copy.edit("lab/figures/m.py", '"little"', '"small"')
    [stale] = copy.problems()
    assert "book/figures/m-little.svg: lab/figures/m.py (draw_little) changed" in stale


@pytest.mark.parametrize(
    "gone", [["lab/figures/m.py"], ["lab/figures/m.py", "book/figures/m.json"]]
)
def test_a_figure_that_nothing_draws_is_stale_until_removed(copy, gone):
    copy.write("book/figures/diagram.svg", "<svg/>")
    for name in gone:
        (copy.root / name).unlink()
    assert any(x.startswith("book/figures/m-all.svg:1: stale") for x in copy.problems())
    copy.shelf("draw")
    assert [path.name for path in (copy.root / "book/figures").iterdir()] == ["diagram.svg"]


@pytest.mark.parametrize("command", [("shelf", "run"), ("lab.m",)])
def test_code_is_recorded_as_it_stood_when_it_ran(book, command):
    book.write("lab/__init__.py", "")
    book.write("lab/kit/late.py", "N = 1\n")
    body = (
        "def measure(lab):\n    wait('here')\n    from lab.kit.late import N\n    return {'n': N}"
    )
    lab(book, body)
    with Paused(book, *command):
        book.write("lab/kit/late.py", "N = 2\n")
    assert book.values("m")["n"] == 1
    assert "lab/kit/late.py (N) changed" in book.problems()[0]


def test_an_input_that_changes_during_a_run_fits_neither_state(book):
    book.write("lab/inputs/x.txt", "1")
    read = "lab.input('x.txt').read_text()"
    lab(book, f"def measure(lab): return {{'x': [{read}, wait('here'), {read}]}}")
    with Paused(book, "shelf", "run") as run:
        book.write("lab/inputs/x.txt", "2")
    assert run.process.returncode == 1 and "while it ran" in run.output
    for state in "12":
        book.write("lab/inputs/x.txt", state)
        assert "lab/inputs/x.txt changed" in book.problems()[0]


RESUMING = """
import importlib, os
def work(lab, item):
    if item == 2 and os.getenv("DIE"):
        os._exit(9)
    print("working on", item)
    late = importlib.import_module(f"lab.kit.step{item}")
    return late.N + int(lab.input(f"{item}.txt").read_text())
def measure(lab):
    return {"rows": lab.each("rows", range(3), lambda item: work(lab, item))}
"""


@pytest.mark.parametrize("name", ["lab/kit/step1.py", "lab/inputs/1.txt"])
def test_a_resumed_run_answers_for_what_only_its_saved_pieces_used(book, name):
    for item in range(3):
        book.write(f"lab/kit/step{item}.py", "N = 1\n")
        book.write(f"lab/inputs/{item}.txt", "1")
    lab(book, RESUMING)
    book.shelf("run", env={"DIE": "1"}, status=1)
    book.edit(name, "1", "5")
    output = book.shelf("run", env={"DIE": "1"}, status=1)
    assert "working on 0" not in output and "working on 1" in output
    assert "working on 1" not in book.shelf("run")
    assert book.values("m")["rows"] == [2, 6, 2]
    book.edit(name, "5", "7")
    assert name in book.problems()[0]


def test_a_saved_piece_holds_only_what_is_new(book):
    for item in range(60):
        book.write(f"lab/inputs/{item}.txt", "")
    work = "lambda item: lab.input(f'{item}.txt').read_text()"
    lab(book, f"def measure(lab):\n    lab.each('rows', range(60), {work})\n    exit(1)")
    book.shelf("run", status=1)
    lines = book.read("lab/out/.progress/m.jsonl").splitlines()
    assert [len(json.loads(line)["notes"]["files"]) for line in lines] == [1] * 60


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("'x' * 2**26", "larger than the limit"),
        ("10 ** 5000", "thousands of digits"),
        ("eval('[' * 70 + ']' * 70)", "nested deeper"),
    ],
)
def test_a_result_that_cannot_be_stored_costs_nothing(book, value, cause):
    lab(book, "def measure(lab): return {'rows': lab.each('rows', [1], str), 'x': 'fits'}")
    book.shelf("run")
    good = book.read("lab/out/m.json")
    book.edit("lab/m.py", "'fits'", value)
    assert cause in book.shelf("run", status=1)
    assert book.read("lab/out/m.json") == good and book.read("lab/out/.progress/m.jsonl")


def test_a_full_disk_is_one_line(book):
    lab(book, "def measure(lab): return {'rows': lab.each('rows', range(9), lambda _: 'x' * 999)}")
    output = book.shelf(
        "run", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
    )
    assert "lab/m.py:1: cannot write (File too large)" in output
    book.shelf("run")
    assert book.values("m")["rows"] == ["x" * 999] * 9


def test_two_runs_at_once_measure_once(book):
    lab(book, "def measure(lab): return {'x': [wait('here')]}")
    with Paused(book, "shelf", "run"):
        command = [sys.executable, "-m", "shelf", "run"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        second = subprocess.Popen(command, cwd=book.root, **pipes)
        assert "waiting for another command" in second.stderr.readline()
    assert "m: up to date" in second.communicate()[0]


KEPT = """
SCALE, OFFSET = 2, 0
LIMIT = 9
def shared(): return SCALE * 1
def probe(lab): return {"p": shared(), "q": [wait("here")]}
def measure(lab): return {"n": min(shared() + OFFSET, LIMIT)}
"""


def test_keep_names_what_the_probe_did_not_execute_and_watches_new_inputs(book):
    lab(book, KEPT)
    lab(book, KEPT, "lab/part/twin.py")
    book.shelf("run")
    measured = book.read("lab/m.py")
    book.write("lab/inputs/limit.txt", "9")
    book.edit("lab/part/twin.py", "SCALE * 1", "1 * SCALE")
    book.edit("lab/m.py", "SCALE * 1", "1 * SCALE")
    book.edit("lab/m.py", "OFFSET, LIMIT", "OFFSET, int(lab.input('lim' + 'it.txt').read_text())")
    assert "lab/m.py: measure" in book.shelf("keep", "m", "twin", "--reason", "Tidied")
    assert book.values("m")["_meta"]["kept"]["unexecuted"] == ["lab/m.py: measure"]
    assert book.values("twin")["_meta"]["kept"]["unexecuted"] == []
    assert book.problems() == []
    book.write("lab/inputs/limit.txt", "1")
    assert "lab/inputs/limit.txt changed" in book.problems()[0]
    book.write("lab/m.py", measured)
    assert book.problems() == []
    book.shelf("run")
    assert "kept" not in book.values("m")["_meta"]


def test_keep_gives_way_to_a_run_that_finishes_meanwhile(book):
    lab(book, KEPT)
    book.shelf("run")
    book.edit("lab/m.py", "LIMIT = 9", "LIMIT = 1")
    with Paused(book, "shelf", "keep", "m", "--reason", "Tidied") as keep:
        book.shelf("run")
    assert "another command wrote this meanwhile" in keep.output
    assert book.values("m")["n"] == 1 and book.problems() == []


def test_a_changed_library_is_named_and_the_probe_replayed(book, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    environment = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    lab(
        book,
        "import sums\ndef measure(lab): return {'n': sums.N}\ndef probe(lab): return measure(lab)",
    )

    def run(version, value):
        (site / "sums.py").write_text(f"__version__, N = '{version}', {value}")
        return book.shelf("run", env=environment)

    run(1, 11)
    output = run(2, 11)
    assert "sums 1 → 2" in output and "reproduced" in output and "running" not in output
    assert "sums" not in run(2, 11)
    assert "sums 2 → 3" in run(3, 99)
    assert book.values("m")["n"] == 99


DATA = """
import os
from shelf.recording.provenance import note
def measure(lab):
    rows = open(os.environ["LAB_DATA"] + "/rows.txt").read().split()
    note("data", "rows/test", {"size": len(rows), "digest": "".join(rows)})
    return {"first": rows[0]}
def probe(lab): return {"p": 1}
"""


def test_changed_data_is_noticed_where_it_is_at_hand(book, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    environment = {"LAB_DATA": str(data)}
    lab(book, DATA)
    (data / "rows.txt").write_text("a b")
    book.shelf("run", env=environment)
    (data / "rows.txt").write_text("a b c")
    assert book.problems() == []
    assert "records of rows/test" in book.shelf("verify", env=environment, status=1)
    assert "$LAB_DATA/rows.txt" in book.shelf("verify", "--quick", env=environment, status=1)
    assert "m: running" in book.shelf("run", env=environment)


def test_verify_fails_on_a_false_claim_another_order_or_a_failed_download(book):
    lab(
        book,
        """
        import os
        from shelf import DownloadFailed
        PRECISION = {"a": 1, "b": 1}
        VARIES = ["a", "b"]
        def measure(lab):
            if os.getenv("OFFLINE"):
                raise DownloadFailed("cannot download it")
            by = dict.fromkeys(os.getenv("K", "xy"), 1)
            return {"a": float(os.getenv("A", 10)), "b": 20.0, "by": by}
        """,
    )
    book.page("{claim}`A is faster :: m.a < m.b`.")
    book.shelf("run")
    assert "1 passed" in book.shelf("verify", env={"A": "15"})
    assert "book/page.md:3: of the new values" in book.shelf("verify", env={"A": "50"}, status=1)
    assert "another order" in book.shelf("verify", env={"K": "yx"}, status=1)
    assert "1 failed, 0 skipped" in book.shelf("verify", env={"OFFLINE": "1"}, status=1)


def test_a_lab_in_a_chapter_has_inputs_findings_and_attachments(book):
    book.write("lab/inputs/x.txt", "1")
    body = """
        FINDINGS = "The share is {share:.0%}."
        PRECISION = {"share": 0.001}
        def measure(lab):
            text = lab.input("x.txt").read_text()
            return {"share": int(text) / 4, "file": lab.attach(f"{text}.txt", b"hello")}
        """
    lab(book, body, "lab/part/chapter/m.py")
    assert "The share is 25%." in book.shelf("run")
    book.write("lab/out/m/1.txt", "edited")
    assert "lab/out/m/1.txt was edited by hand" in book.problems()[0]
    book.write("lab/part/chapter/inputs/x.txt", "2")
    assert "lab/part/chapter/inputs/x.txt changed" in book.problems()[0]
    assert "The share is 50%." in book.shelf("run")
    assert [path.name for path in (book.root / "lab/out/m").iterdir()] == ["2.txt"]
    lab(book, body)
    assert "a lab of the same name" in book.shelf("run", status=1)


@pytest.fixture
def old(book):
    """Written by release 0.1.0: two results, one of them kept, a figure, outputs and a lock."""
    shutil.rmtree(book.root / "book")
    shutil.copytree(HERE / "format1", book.root, dirs_exist_ok=True)
    return book


def test_a_format_1_project_opens_whole_and_needs_no_run(old):
    before = old.read("lab/out/share.json")
    assert old.problems(ignoring=()) == []
    assert old.shelf("run").count("up to date") == 2
    old.shelf("verify")
    old.shelf("build", "--strict")
    assert old.read("lab/out/share.json") == before
    assert "37.5%" in old.text() and "small 0.375" in old.text()


@pytest.mark.parametrize(
    ("name", "was", "now", "stale"),
    [
        ("lab/share.py", "/ 8}", "/ 9}", "lab/out/share.json"),
        ("lab/double.py", "2 *", "3 *", "lab/out/double.json"),
        ("lab/inputs/count.txt", "3", "4", "lab/out/share.json"),
        ("lab/out/share.json", '"share": 0.375', '"share": 0.3751', "lab/out/double.json"),
        ("lab/figures/style.py", "red", "blue", "lab/figures/share.py"),
        ("lab/models.toml", "a/b", "a/c", "book/page.md"),
        ("book/page.md", "print(", "print(1, ", "book/page.md"),
    ],
)
def test_a_format_1_project_is_judged_by_what_it_holds(old, name, was, now, stale):
    old.edit(name, was, now)
    assert any(x.startswith(stale) and "stale" in x for x in old.problems())


def test_a_format_1_result_can_be_kept_or_measured_again(old):
    old.edit("lab/double.py", "2 *", "2.0 *")
    old.shelf("keep", "double", "--reason", "Tidied")
    old.shelf("run", "share", "--force")
    assert old.problems() == []
