"""`shelf new`, from a built wheel, outside the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment in which the wheel's own files come before the checkout's."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        assert not any("/_build/" in name or "/scratch/" in name for name in wheel.namelist())
        wheel.extractall(folder)
    assert (folder / "shelf/course/book/_toc.yml").exists()
    return {"PYTHONPATH": str(folder)}


def test_the_whole_course_passes_its_own_check(book, installed):
    book.shelf("new", "course", env=installed)
    assert "No problems" in book.shelf("check", "course", env=installed)
    script = "lab/inside/ch04_softmax/softmax.py"
    assert book.read(f"course/{script}") == (ROOT / script).read_text("utf-8")


def test_the_starter_builds_runs_its_lab_and_passes_nbval(book, installed):
    book.shelf("new", "--blank", "mine", env=installed)
    book.root /= "mine"
    book.shelf("run", "--force", env=installed)
    book.shelf("build", "--strict", env=installed)
    assert book.html("streaks").select("a.cited")
    assert "1 passed" in book.run("-m", "pytest", "--nbval", "book", env=installed)


def test_new_overwrites_nothing(book):
    assert "not an empty folder" in book.shelf("new", ".", status=2)
    assert book.read("book/index.md") == "# Home\n"
