import gzip
import hashlib
import json
import os

import pytest

from lab.kit.datasets import dolly
from lab.kit.roster import PROJECT
from lab.workshop.ch20_audience import audience as scoring
from lab.workshop.ch20_audience import judging
from lab.workshop.ch20_audience.audience_task import (
    LEVELS,
    Example,
    load_splits,
    read_answers,
    read_cases,
)
from lab.workshop.ch20_audience.readability import count, reading_grade

INPUTS = PROJECT.lab / "workshop/ch20_audience/inputs"
LINE = {"id": "a", "split": "train", "child": "Wet.", "student": "Water.", "expert": "H2O."}
CASE = {"id": "c", "question": "What is snow?", "level": "child", "answer": "Soft ice."}
GOOD = {"fit": 2, "clarity": 2, "faithfulness": 2, "faults": []}


def lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


@pytest.mark.parametrize("route", ["download", "local"])
def test_both_routes_keep_each_open_question_once(route, tmp_path, monkeypatch):
    row = {"instruction": "Why?", "context": "", "response": "Because.", "category": "open_qa"}
    file = lines(
        tmp_path / "dolly.jsonl",
        row,
        row | {"instruction": "Why? "},
        row | {"instruction": "Who?", "context": "A passage."},
        row | {"instruction": "List.", "category": "brainstorming"},
    )
    if route == "download":
        address = "https://huggingface.co/datasets/databricks/databricks-dolly-15k/resolve"
        served = {f"{address}/{dolly.REVISION}/databricks-dolly-15k.jsonl": file}
        monkeypatch.delenv("LAB_DATA", raising=False)
        monkeypatch.setattr(dolly, "download", served.__getitem__)
    else:
        (tmp_path / "dolly").mkdir()
        packed = gzip.compress(file.read_bytes())
        (tmp_path / "dolly/databricks-dolly-15k.jsonl.gz").write_bytes(packed)
        monkeypatch.setenv("LAB_DATA", str(tmp_path))
    assert dolly.open_questions() == {hashlib.sha256(b"Why?").hexdigest()[:12]: "Why?"}


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (LINE | {"split": "validation"}, "the id a is repeated"),
        (LINE | {"id": "z"}, "no question has the id z"),
        (LINE | {"id": "b", "child": " "}, "child must be text"),
        (LINE | {"id": "b", "child": "Water."}, "two levels have the same answer"),
        (LINE | {"id": "b", "split": "test"}, "the split must be"),
        ({"id": "b"}, "expected exactly the fields"),
    ],
)
def test_a_bad_line_is_named(second, cause, tmp_path):
    with pytest.raises(ValueError, match=f"answers, line 2: {cause}"):
        read_answers(lines(tmp_path / "answers", LINE, second), {"a": "Rain?", "b": "Hail?"})


def test_a_line_that_is_not_json_is_named(tmp_path):
    (tmp_path / "cases").write_text("{'id': 'c'}\n")
    with pytest.raises(ValueError, match="cases, line 1: this is not JSON"):
        read_cases(tmp_path / "cases")


def test_a_test_question_that_was_trained_on_is_refused(tmp_path):
    answers, cases = lines(tmp_path / "answers", LINE), lines(tmp_path / "cases", CASE)
    assert len(load_splits(answers, cases, {"a": "What is rain?"})["train"]) == 3
    with pytest.raises(ValueError, match="is in train and test"):
        load_splits(answers, cases, {"a": "what is Snow ?"})


def test_there_are_twenty_cases_across_the_levels():
    levels = [case.level for case in read_cases(INPUTS / "audience_cases.jsonl")]
    assert [levels.count(level) for level in LEVELS] == [7, 7, 6]


@pytest.mark.skipif(not os.getenv("LAB_DATA"), reason="LAB_DATA names no data folder")
def test_the_course_splits_share_no_question_and_no_answer():
    files = INPUTS / "audience_answers.jsonl", INPUTS / "audience_cases.jsonl"
    splits = load_splits(*files, dolly.open_questions())
    examples = [example for split in splits.values() for example in split]
    assert [len(split) for split in splits.values()] == [150, 30, 20]
    assert len({example.question for example in examples}) == 50 + 10 + 20
    assert len({example.answer for example in examples}) == 200


def test_reading_grade_against_a_hand_count():
    text = 'It is 3.5 m long - "big!" Really'
    assert count(text) == (20, 7, 2)
    assert reading_grade(text) == pytest.approx(13.457143 + 1.75 - 21.43)
    assert reading_grade("###") is None


def test_the_sheet_is_the_same_whoever_wrote_which_text(tmp_path):
    keys = [judging.key(Example(**CASE), text) for text in "abcdefgh"]
    sheet = judging.blind_sheet(keys)
    assert sheet == judging.blind_sheet(keys[::-1] + keys)
    rows = [json.loads(line) for line in sheet.splitlines()]
    texts = [row["text"] for row in rows]
    assert texts != sorted(texts) == list("abcdefgh")
    with pytest.raises(ValueError, match="line 1: fit, clarity, faithfulness must each be"):
        judging.read_judgements(lines(tmp_path / "unfilled", *rows))
    filled = judging.read_judgements(lines(tmp_path / "filled", *(row | GOOD for row in rows)))
    assert filled == dict.fromkeys(keys, GOOD)


def test_a_better_manner_does_not_excuse_a_falsehood():
    dull = GOOD | {"fit": 0, "clarity": 1}
    assert judging.verdict(dull, GOOD) == "improved"
    assert judging.verdict(dull, GOOD | {"faithfulness": 1}) == "not improved"
    assert judging.verdict(GOOD, GOOD) == "not improved"


def test_a_changed_text_inherits_no_judgement():
    case = Example(**CASE)
    texts = {"base": "Ice.", "prompted": "Ice.", "adapted": "Ice!"}
    losses = {"child": [1.0], "student": [2.0], "expert": [3.0]}
    run = {
        "name": "toy",
        "outputs": {arm: [{"text": text, "finished": True}] for arm, text in texts.items()},
        "test_losses": {"base": losses | {"child": [2.5]}, "adapted": losses},
    }
    result = scoring.assess(run, [case], {judging.key(case, "Ice."): GOOD})
    assert [result["arms"][arm]["unjudged"] for arm in texts] == [0, 0, 1]
    assert result["answers"]["adapted"][0]["marks"] == "unjudged"
    assert result["against"]["base"] == {"verdicts": ["unjudged"], "improved": 0}
    assert result["own_label_best"] == {"base": 0, "adapted": 1}
    assert result["loss"]["fall"]["mean"] == 1.5
