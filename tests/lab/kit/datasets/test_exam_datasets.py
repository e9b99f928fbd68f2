"""The ARC and MMLU loaders: both routes on made-up records, then the real data where it is."""

import json
import os
from collections import Counter

import pyarrow
import pytest
from pyarrow import parquet

from lab.kit.datasets import arc, mmlu
from lab.kit.questions import Question

real_data = pytest.mark.skipif(not os.getenv("LAB_DATA"), reason="LAB_DATA names no data folder")


def both_routes(module, load, local_file, local_text, hub_records, tmp_path, monkeypatch):
    (tmp_path / local_file).parent.mkdir(parents=True)
    (tmp_path / local_file).write_text(local_text, encoding="utf-8")
    monkeypatch.setenv("LAB_DATA", str(tmp_path))
    local = load()
    parquet.write_table(pyarrow.Table.from_pylist(hub_records), tmp_path / "hub.parquet")
    monkeypatch.delenv("LAB_DATA")
    monkeypatch.setattr(module, "download", lambda url: tmp_path / "hub.parquet")
    return [local, load()]


def test_arc_is_the_same_by_either_route(tmp_path, monkeypatch):
    choices = [{"text": "ice", "label": "1"}, {"text": "steam", "label": "2"}]
    local = {"id": "MCAS_9", "question": {"stem": "Gas?", "choices": choices}, "answerKey": "2"}
    hub = local | {"question": "Gas?", "choices": {"text": ["ice", "steam"], "label": ["1", "2"]}}
    loaded = both_routes(
        arc, arc.load, "arc/ARC-Easy-Test.jsonl", json.dumps(local), [hub], tmp_path, monkeypatch
    )
    assert loaded == [[Question("MCAS_9", "Gas?", ("ice", "steam"), 1, "MCAS")]] * 2


def test_mmlu_is_the_same_by_either_route(tmp_path, monkeypatch):
    hub = {"question": "Sum?", "subject": "algebra", "choices": list("1234"), "answer": 2}
    loaded = both_routes(
        mmlu,
        mmlu.load,
        "mmlu/test/algebra_test.csv",
        "Sum?,1,2,3,4,C",
        [hub],
        tmp_path,
        monkeypatch,
    )
    assert loaded == [[Question("algebra_1", "Sum?", tuple("1234"), 2, "algebra")]] * 2


@real_data
def test_the_arc_sample_is_seeded_and_nested():
    assert Counter(len(question.options) for question in arc.load())[4] == 2365
    bank = arc.sample()
    assert len({question.id for question in bank}) == 1000
    assert {len(question.options) for question in bank} == {4}
    assert arc.sample(50) == bank[:50] != arc.sample(50, seed=1)


@real_data
def test_mmlu_has_its_published_size_and_keys():
    assert len(mmlu.load()) == 14_042
    keys = Counter(question.answer for question in mmlu.load("high_school_statistics"))
    assert keys == {0: 33, 1: 35, 2: 46, 3: 102}
