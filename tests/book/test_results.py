"""What must be true of the course's committed results."""

import json
import re
import shutil
from pathlib import Path, PureWindowsPath

import pytest

from shelf.checking.check import check
from shelf.store.keys import key_text, leaves
from shelf.store.project import Project
from shelf.store.results import Results
from shelf.store.scripts import find_labs

PROJECT = Project(Path(__file__).parents[2])
RESULTS = Results(PROJECT)
FULL_META = {
    *["format", "status", "script", "digest", "inputs", "machine", "packages"],
    *["dtypes", "seeds", "models", "data", "seconds", "precision", "varies"],
}
ABSOLUTE_PATH = re.compile(r"""["'\s(=](?:~?/[A-Za-z.][\w.-]*/|[A-Z]:\\\\)""")


def test_every_lab_has_a_result_and_every_result_a_lab():
    assert find_labs(PROJECT).keys() == RESULTS.paths.keys()


@pytest.mark.parametrize("stem", RESULTS.paths)
def test_a_result_has_a_full_record_and_nothing_private(stem):
    result = RESULTS[stem]
    assert ABSOLUTE_PATH.findall(result.path.read_text("utf-8")) == []
    if not result.executed:
        assert result.meta["cause"] and not result.values
        return
    assert result.meta.keys() >= FULL_META
    bare = [
        path for path, value in leaves(result.values) if result.precision.of(path, value) is None
    ]
    assert [key_text(path) for path in bare[:5]] == []


def test_an_absolute_path_is_noticed_wherever_it_leads(tmp_path):
    for folder in (PROJECT.root, Path.home(), tmp_path, PureWindowsPath("D:/course")):
        for text in ("{}", "could not open {}", "No such file: '{}'"):
            assert ABSOLUTE_PATH.search(json.dumps(text.format(folder / "data" / "rows.txt")))


@pytest.fixture
def copy(tmp_path):
    for part in ("book", "lab"):
        left_out = shutil.ignore_patterns("_build", "scratch", "__pycache__")
        shutil.copytree(PROJECT.root / part, tmp_path / part, ignore=left_out)
    return Project(tmp_path)


def test_swapping_the_small_model_lists_the_sentences_to_reread(copy):
    roster = copy.lab / "models.toml"
    roster.write_text(roster.read_text().replace('profile = "default"', 'profile = "qwen"', 1))
    stale = {problem.file: problem for problem in check(copy).problems}
    assert "the model 'small'" in stale["lab/out/softmax.json"].message
    assert any(
        line.startswith("book/inside/04") for line in stale["lab/out/softmax.json"].sentences
    )
    assert any(
        line.startswith("book/measuring/12") for line in stale["lab/out/exam.json"].sentences
    )
    assert "book/inside/04-softmax.md" in stale
