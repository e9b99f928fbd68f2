import os
from pathlib import Path

import numpy as np
import pytest

from lab import search
from lab.kit.retrieval import embedding
from lab.kit.retrieval.embedding import Embedder, Reranker
from lab.kit.retrieval.embedding_cache import embed_with_cache
from lab.kit.retrieval.folders import read_folder
from shelf import Unavailable

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["The cat sat on the mat.", "rain " * 600, "A kitten rested on the rug.", "Hello."]
NOTES = "# Home\n\n## Bread\n\nBake the loaf for forty minutes.\n\n## Bicycle\n\nOil the chain.\n"


def load(kind, *arguments):
    try:
        return kind(*arguments)
    except Unavailable as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def embedder():
    return load(Embedder)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture
def ask(embedder, folder, tmp_path, monkeypatch, capsys):
    """Runs the command on `folder` with the model that is already loaded."""
    monkeypatch.setattr(embedding, "Embedder", lambda role: embedder)

    def run(*arguments):
        status = search.main([str(folder), "--cache", str(tmp_path / "cache"), *arguments])
        return status, *capsys.readouterr()

    return run


def test_vectors_are_the_librarys_in_the_order_given(embedder, monkeypatch):
    monkeypatch.setattr(embedding, "CPU_BATCH_TOKENS", 32)
    prefixed = [embedder.passage_prefix + text for text in TEXTS]
    expected = embedder.model.encode(prefixed, normalize_embeddings=True)
    assert embedder.passages(TEXTS) == pytest.approx(expected, abs=1e-5)


def test_minilm_gives_the_known_cosine(embedder):
    if embedder.name != Path(MINILM).name:
        pytest.skip(f"the reference value is for {MINILM}")
    cat, _, kitten, _ = embedder.passages(TEXTS)
    assert cat @ kitten == pytest.approx(0.6124, abs=1e-4)
    assert embedder.passage_tokens(TEXTS[:2]) == [9, 602]


def test_prefixes_come_from_the_roster(embedder, monkeypatch):
    entry = {"name": "prefixed", "query_prefix": "ask: ", "passage_prefix": "tell: "}
    monkeypatch.setattr(embedding, "roster_entry", lambda role: entry)
    prefixed, bare = Embedder(), Embedder(prefixes=False)
    found = np.vstack([prefixed.queries(["hi"]), prefixed.passages(["hi"]), bare.queries(["hi"])])
    expected = embedder.model.encode(["ask: hi", "tell: hi", "hi"], normalize_embeddings=True)
    assert found == pytest.approx(expected, abs=1e-5)


def test_reranker_scores_are_the_librarys():
    reranker = load(Reranker)
    passages = [TEXTS[3], TEXTS[0], TEXTS[2]]
    expected = reranker.model.predict([("Where is the cat?", text) for text in passages])
    assert reranker.scores("Where is the cat?", passages) == pytest.approx(expected, abs=1e-3)


def test_the_cache_computes_each_text_once_for_each_prefix(embedder, tmp_path, monkeypatch):
    path = tmp_path / "new" / "cache"
    first = embed_with_cache(embedder, TEXTS + TEXTS[:1], path)
    assert (first.computed, first.too_long) == (4, 1)
    assert first.vectors == pytest.approx(embedder.passages(TEXTS + TEXTS[:1]), abs=1e-5)
    with monkeypatch.context() as patch:
        patch.setattr(embedder, "passages", lambda texts: pytest.fail("embedded again"))
        second = embed_with_cache(embedder, TEXTS[::-1], path)
    assert (second.computed, second.too_long) == (0, 1)
    assert np.array_equal(second.vectors, first.vectors[3::-1])
    monkeypatch.setattr(embedder, "passage_prefix", "another: ")
    assert embed_with_cache(embedder, TEXTS[:1], path).computed == 1


def test_the_cache_notices_that_a_models_files_changed(embedder, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(embedder, "folder", folder)
    for weights in ("old", "newer"):
        (folder / "model.safetensors").write_text(weights)
        assert embed_with_cache(embedder, TEXTS[:1], tmp_path / "cache").computed == 1


def test_a_search_shows_the_score_place_and_section(ask, folder, embedder):
    (folder / "home.md").write_text(NOTES)
    status, out, _ = ask("How do I look after my bike?", "--top", "1")
    [question] = embedder.queries(["How do I look after my bike?"])
    [piece] = embedder.passages(["Home > Bicycle\nOil the chain."])
    place = f"1. {question @ piece:.3f}  {folder / 'home.md'}:9"
    assert (status, out) == (0, f"{place}\n   [Home > Bicycle]\n   Oil the chain.\n\n")


def test_only_what_was_edited_is_embedded_again(ask, folder):
    (folder / "home.md").write_text(NOTES)
    assert "Newly embedded: 2." in ask("bike")[2]
    assert "Newly embedded: 0." in ask("cake")[2]
    (folder / "home.md").unlink()
    (folder / "renamed.md").write_text(NOTES.replace("forty", "fifty"))
    _, out, err = ask("cake")
    assert "Newly embedded: 1." in err
    assert "fifty" in out and "forty" not in out


def test_the_end_of_a_long_text_file_is_searched(ask, folder):
    filler = "The committee met again and agreed the minutes.\n" * 60
    (folder / "diary.txt").write_text(filler + "The spare key is under the flowerpot.\n")
    _, out, err = ask("Where is the spare key?", "--top", "1")
    assert "flowerpot" in out and "cut short" not in err


def test_text_that_the_model_cuts_short_is_reported(ask, folder):
    (folder / "data.txt").write_text("1,2," * 400)
    _, _, err = ask("why " * 600)
    assert "Pieces cut short: 1 " in err and "The question was cut short" in err


def test_a_bad_file_is_named_and_the_rest_are_searched(ask, folder):
    (folder / "home.md").write_text(NOTES)
    (folder / "old.txt").write_bytes("menu\r\ncafé".encode("cp1252"))
    status, out, err = ask("coffee")
    assert status == 0 and "home.md" in out
    assert f"Not searched: {folder / 'old.txt'}:2: not utf-8; " in err
    assert "menu café" in ask("coffee", "--encoding", "cp1252")[1]


def test_a_cache_that_cannot_be_used_is_named(ask, folder):
    (folder / "home.md").write_text(NOTES)
    status, _, err = ask("bike", "--cache", str(folder / "home.md"))
    assert status == 1 and "not a database. Name another file with --cache" in err
    assert (folder / "home.md").read_text() == NOTES


def test_a_folder_with_no_words_says_so(folder, capsys):
    (folder / "blank.md").write_text("\n")
    (folder / "slides.pdf").write_text("words")
    assert search.main([str(folder), "anything"]) == 1
    assert capsys.readouterr().err.startswith(f"Nothing to search: {folder} has no readable file")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere", "why"], "there is no folder nowhere"),
        ([".", " "], "the question is empty"),
        ([".", "why", "--top", "0"], "--top must be at least 1"),
        ([".", "why", "--encoding", "klingon"], "klingon is not a text encoding"),
    ],
)
def test_a_wrong_call_is_explained(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        search.main(arguments)
    assert message in capsys.readouterr().err


def test_files_are_found_at_any_depth_but_not_in_hidden_folders(folder):
    for name in ("deep/er/A.MD", ".git/b.md", ".c.md", "d.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes("\ufeff# Title\r\nWords".encode())
    documents, problems = read_folder(folder)
    assert [(Path(d.name).name, d.words) for d in documents] == [
        ("d.txt", ["#", "Title", "Words"]),
        ("A.MD", ["Title", "Words"]),
    ]
    assert problems == []


def test_text_with_zero_bytes_is_not_misread(folder):
    (folder / "wide.txt").write_bytes("words".encode("utf-16-le"))
    assert "wide.txt: holds zero bytes" in read_folder(folder)[1][0]
    assert read_folder(folder, "utf-16-le")[0][0].words == ["words"]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs special rights on Windows")
def test_a_broken_link_is_reported(folder):
    (folder / "gone.md").symlink_to(folder / "missing")
    assert "gone.md: not an ordinary file" in read_folder(folder)[1][0]
