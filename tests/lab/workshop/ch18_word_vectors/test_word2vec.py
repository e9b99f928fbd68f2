import json
import random
from pathlib import Path

import numpy as np
import pytest

from lab.workshop.ch18_word_vectors.vector_table import VectorTable, neighbours, pool, without_each
from lab.workshop.ch18_word_vectors.word2vec import SCRIPT, run_script, train_vectors
from lab.workshop.ch18_word_vectors.word_vectors import against_nmt
from shelf import Unavailable
from shelf.recording.provenance import notes

COMPASS = VectorTable(["east", "north", "both", "south"], [[3, 0], [0, 1], [2, 2], [0, -1]])
HEADER = SCRIPT.read_text(encoding="utf-8").partition('"""')[0]


def test_pooling_skips_missing_tokens_and_counts_repeats():
    texts = [["east", "?", "north"], ["north", "east"], ["east", "east", "south"], ["?"], []]
    expected = [[1.5, 0.5], [1.5, 0.5], [2, -1 / 3], [0, 0], [0, 0]]
    np.testing.assert_allclose(pool(COMPASS, texts), expected)


def test_neighbours_add_unit_vectors_and_leave_out_the_query():
    assert neighbours(COMPASS, ["east"], ["south"]) == [
        {"word": "both", "cosine": pytest.approx(1)},
        {"word": "north", "cosine": pytest.approx(0.5**0.5)},
    ]


def test_a_query_that_cancels_is_refused():
    with pytest.raises(ValueError, match="no direction"):
        neighbours(COMPASS, ["north", "south"])


@pytest.mark.parametrize("words", [["a"], ["a", "a"]])
def test_each_word_needs_a_row_of_its_own(words):
    with pytest.raises(ValueError, match="one row of its own"):
        VectorTable(words, np.eye(2))


def test_a_saved_table_reads_back(tmp_path):
    COMPASS.save(tmp_path / "table.npz")
    table = VectorTable(**np.load(tmp_path / "table.npz"))
    assert table.words == COMPASS.words and table["both"].tolist() == [2, 2]


def test_one_occurrence_is_removed_at_a_time():
    assert without_each(["a", "b", "a"]) == [["b", "a"], ["a", "a"], ["a", "b"]]


def test_training_and_every_query_agree_with_gensim_itself(tmp_path, monkeypatch):
    generator = random.Random(0)
    words = ["nmt", "smt", "ner", "café", "two words", *(f"w{n}" for n in range(60))]
    texts = [generator.choices(words, k=12) for _ in range(100)] + [["once", "nmt"]]
    queries = [(generator.sample(words, 2), generator.sample(words, n % 2)) for n in range(30)]
    (tmp_path / "asked.json").write_text(json.dumps({"texts": texts, "queries": queries}))
    script = Path(__file__).with_name("ask_gensim.py")
    assert script.read_text(encoding="utf-8").startswith(HEADER)
    run_script(script, tmp_path)
    theirs = json.loads((tmp_path / "answers.json").read_bytes())

    monkeypatch.setitem(notes, "packages", {})
    table = train_vectors(texts, "skipgram", 8, 3, min_count=2)
    assert f"gensim=={notes['packages']['gensim']}" in HEADER
    assert "once" not in table
    assert {word: table[word].tolist() for word in table.words} == theirs["rows"]
    for query, expected in zip(queries, theirs["neighbours"], strict=True):
        assert neighbours(table, *query) == [
            {"word": word, "cosine": pytest.approx(cosine, abs=1e-6)} for word, cosine in expected
        ]
    found = against_nmt(table)
    for word, expected in theirs["rivals"].items():
        assert found[word] == pytest.approx(expected, abs=1e-6)
    others = np.delete(theirs["all_cosines"], table.index["nmt"])
    assert found["median_cosine"] == pytest.approx(np.median(others), abs=1e-6)
    np.testing.assert_allclose(table.unit("nmt"), theirs["unit"], atol=1e-6)
    np.testing.assert_allclose(pool(table, texts), theirs["pooled"], atol=1e-6)


def test_a_fault_in_training_is_an_error_with_gensim_s_reason():
    with pytest.raises(RuntimeError, match="must first build vocabulary"):
        train_vectors([["rare"]], "cbow", 4, 0, min_count=2)


def test_a_machine_with_no_such_python_cannot_run_the_lab(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    script = tmp_path / "future.py"
    script.write_text('# /// script\n# requires-python = ">=9"\n# dependencies = []\n# ///\n')
    with pytest.raises(Unavailable, match="future.py.*>=9"):
        run_script(script, tmp_path)
