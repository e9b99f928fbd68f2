"""`python -m lab.score`, from its arguments to its tables and its file."""

import json
import subprocess
import sys

import pytest
from statsmodels.stats.proportion import proportion_confint
from transformers import BertConfig
from typer.testing import CliRunner

from lab.kit.exams.report import compare, describe_bank, summarise
from lab.kit.exams.report_tables import print_report
from lab.kit.models import load_model
from lab.kit.procedures import Request
from lab.kit.questions import Question
from lab.kit.roster import PROJECT, model_folder
from lab.kit.scoring import request_logprobs
from lab.score import app
from shelf.store.project import Project
from shelf.store.results import Result

BANK = (
    "question;A;B;C;answer;topic\nP(heads)?;0.50;None;NA;a;[bold]chance\nIs ice cold?;Yes;No;;A;\n"
)


@pytest.fixture
def bank(tmp_path):
    path = tmp_path / "bank.csv"
    path.write_text(BANK, encoding="utf-8")
    return path


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def model_marked(name, marks, options=4):
    """A model that picks A, which is right, where the mark is 1, and B elsewhere."""
    items = [
        {
            "answer": 0,
            "topic": "even" if number % 2 == 0 else "odd",
            "characters": [1] * options,
            "letter": {"logprobs": [-1.0 if mark else -3.0] + [-2.0] * (options - 1)},
        }
        for number, mark in enumerate(marks)
    ]
    return {"name": name, **summarise(items), "items": items}


def test_check_prints_the_bank_without_importing_torch(bank):
    command = [sys.executable, "-X", "importtime", "-m", "lab.score", bank, "--check"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=PROJECT.root)
    read = json.loads(done.stdout)
    assert read["keys"] == {"A": 2, "B": 0, "C": 0}
    assert read["questions"][0] == {
        "id": "q1",
        "question": "P(heads)?",
        "options": ["0.50", "None", "NA"],
        "answer": "A",
        "topic": "[bold]chance",
    }
    assert "| torch" not in " ".join(done.stderr.split())


def test_two_models_from_bank_to_citable_file(bank, tmp_path):
    out = tmp_path / "lab" / "out" / "mine.json"
    models = ["--model", "small", "--model", model_folder("small")]
    result = run(bank, *models, "--procedure", "TEXT", "--out", out, "--device", "cpu")
    assert result.exit_code == 0
    assert "[bold]chance" in result.stdout
    assert "no gap" in result.stdout
    saved = Result(Project(tmp_path), out)
    first = saved.values["models"][0]
    asked = [Request("Question: P(heads)?\nAnswer:", text) for text in (" 0.50", " None", " NA")]
    expected = request_logprobs(*load_model("small", device="cpu"), asked)
    assert first["items"][0]["text"]["logprobs"] == pytest.approx(expected, abs=1e-3)
    assert first["text"]["chance"] == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert "letter" not in first
    assert saved.values["comparisons"][0]["text"]["p"] == 1
    tolerance = saved.precision.of(("models", 0, "items", 0, "text", "logprobs", 0), -1.0)
    assert float(tolerance.amount) == 1e-3


def test_a_saved_file_is_stale_once_a_value_is_edited(bank, tmp_path):
    def check():
        command = [sys.executable, "-m", "shelf", "check", tmp_path]
        return subprocess.run(command, capture_output=True, text=True)

    (tmp_path / "book").mkdir()
    (tmp_path / "book/_config.yml").write_text("sphinx: {extra_extensions: [shelf]}\n")
    (tmp_path / "book/_toc.yml").write_text("format: jb-book\nroot: index\n")
    (tmp_path / "book/index.md").write_text("# Home\n")
    out = tmp_path / "lab" / "out" / "mine.json"
    assert run(bank, "--procedure", "text", "--out", out, "--device", "cpu").exit_code == 0
    assert check().returncode == 0
    saved = json.loads(out.read_text(encoding="utf-8"))
    saved["models"][0]["text"]["accuracy"] = 0.9
    out.write_text(json.dumps(saved), encoding="utf-8")
    done = check()
    assert done.returncode == 1
    assert "lab/out/mine.json:1: stale: its values were edited" in done.stdout + done.stderr


def test_a_summary_has_interval_letters_and_topics():
    score = model_marked("one", [1, 0, 1, 0, 0])["letter"]
    assert (score["low"], score["high"]) == pytest.approx(proportion_confint(2, 5, method="wilson"))
    assert score["letters"] == {"A": 2, "B": 3, "C": 0, "D": 0}
    assert {topic: each["right"] for topic, each in score["topics"].items()} == {
        "even": 2,
        "odd": 0,
    }


def test_five_disagreements_one_way_in_twenty(capsys):
    models = [model_marked("one", [1] * 15 + [0] * 5), model_marked("two", [1] * 10 + [0] * 10)]
    [pair] = compare(models)
    assert pair["letter"]["gap"] == 0.25
    assert pair["letter"]["p"] == 0.0625
    assert pair["letter"]["standard_error"] == pytest.approx(0.09933993)
    # Twenty questions detect a gap of 0.278309, and 20 * (0.278309 / 0.25)² is 24.8.
    assert pair["letter"]["questions_needed"] == 25
    questions = [Question(f"q{n}", "?", tuple("wxyz"), 0) for n in range(20)]
    bank = {"name": "bank.csv", **describe_bank(questions)}
    print_report({"bank": bank, "models": models, "comparisons": [pair]})
    printed = " ".join(capsys.readouterr().out.split())
    assert "letter 15/20 75.0% 53.1%-88.8% 25.0% A 15, B 5, C 0, D 0" in printed
    assert "letter +25.0 5 0 0.0625 25" in printed


@pytest.mark.parametrize(("first", "second"), [([1], [0]), ([1, 1], [0, 0]), ([1, 0], [0, 1])])
def test_no_number_of_questions_is_given_where_none_can_be_estimated(first, second):
    [pair] = compare([model_marked("one", first), model_marked("two", second)])
    assert pair["letter"]["questions_needed"] is None


def test_a_faulty_bank_names_its_row(bank):
    bank.write_text(BANK + "Why?;x;y;z;;\n", encoding="utf-8")
    result = run(bank)
    assert (result.exit_code, result.stderr) == (1, f"{bank}, row 4: the answer is missing.\n")


def test_a_long_question_is_refused_before_any_model_is_scored(bank):
    bank.write_text(BANK + "why " * 9000 + ";x;y;z;A;\n", encoding="utf-8")
    result = run(bank, "--procedure", "text")
    assert result.exit_code == 1
    assert result.stderr.startswith("model small: question q3 ('why why")


def test_models_that_cannot_take_a_test(bank, tmp_path):
    BertConfig(architectures=["BertModel"]).save_pretrained(tmp_path / "encoder")
    for name, cause in [("tiny", "no role 'tiny'"), (tmp_path / "encoder", "not a causal")]:
        result = run(bank, "--model", name)
        assert result.exit_code == 1
        assert cause in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--out", "bank.csv"],
        ["--check", "--out", "mine.json"],
        ["--procedure", "vote"],
        ["--encoding", "runes"],
    ],
)
def test_a_wrong_call_exits_with_2(arguments, bank):
    assert run(bank, *arguments).exit_code == 2
