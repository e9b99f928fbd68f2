import gzip
import json
import os

import pyarrow
import pytest
from pyarrow import parquet

from lab.kit.datasets import acl_abstracts, ag_news, dinosaurs, tweets
from lab.kit.datasets.ag_news import Article
from lab.kit.roster import PROJECT
from lab.kit.training.held_out import split_distinct
from lab.kit.training.word_splitting import tweet_tokens

INPUTS = PROJECT.lab / "workshop/ch18_word_vectors/inputs"
needs_data = pytest.mark.skipif(not os.getenv("LAB_DATA"), reason="LAB_DATA names no data folder")
ARTICLES = [Article("Rain stops play Again.", 1), Article("Oil up", 2), Article("Vote held", 0)]


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Makes a loader download from `tmp_path`, and returns the addresses that it asks for."""
    monkeypatch.delenv("LAB_DATA", raising=False)

    def patch(module):
        asked = []

        def download(url, sha256=None):
            asked.append(url)
            return tmp_path / url.rsplit("/", 1)[1]

        monkeypatch.setattr(module, "download", download)
        return asked

    return patch


def test_abstracts_are_picked_by_old_and_new_ids(serve, tmp_path):
    (tmp_path / "2020.acl.xml").write_text(
        '<collection id="2020.acl"><volume id="main">'
        '<paper id="1"><abstract>We use\n <fixed-case>BERT</fixed-case>.</abstract></paper>'
        '<paper id="2"><abstract>Not listed.</abstract></paper><paper id="3"/>'
        "</volume></collection>"
    )
    (tmp_path / "D19.xml").write_text(
        '<collection id="D19">'
        '<volume id="1"><paper id="7"><abstract>Main.</abstract></paper></volume>'
        '<volume id="57"><paper id="1"><abstract>Workshop.</abstract></paper></volume>'
        "</collection>"
    )
    manifest = tmp_path / "ids.csv"
    manifest.write_text("prefix,first,last\n2020.acl-main.,1,1\nD19-,1007,1007\nD19-,5701,5701\n")
    asked = serve(acl_abstracts)
    assert acl_abstracts.load(manifest) == ["We use BERT.", "Main.", "Workshop."]
    assert asked[1].endswith(f"/{acl_abstracts.REVISION}/data/xml/D19.xml")
    manifest.write_text("prefix,first,last\n2020.acl-main.,1,3\n")
    with pytest.raises(ValueError, match=r"ids\.csv: 1 ids have no abstract.*main\.3"):
        acl_abstracts.load(manifest)


@pytest.mark.parametrize("route", ["download", "local"])
def test_both_routes_pick_the_same_news(route, serve, tmp_path, monkeypatch):
    rows = [article._asdict() for article in ARTICLES]
    if route == "download":
        serve(ag_news)
        for split, part in (("train", rows), ("test", rows[:1])):
            table = pyarrow.Table.from_pylist(part)
            parquet.write_table(table, tmp_path / f"{split}-00000-of-00001.parquet")
    else:
        monkeypatch.setenv("LAB_DATA", str(tmp_path))
        (folder := tmp_path / "ag_news").mkdir()
        (folder / "test.csv").write_text('"2","Rain stops play","Again."\n')
        for name, row in (("train_sample_5000", rows[1]), ("train_extra", rows[2])):
            (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    monkeypatch.setattr(ag_news, "VALIDATION_ROWS", 1)
    manifest = tmp_path / "rows.txt"
    manifest.write_text(f"{ag_news.row_hash(ARTICLES[2])}\n{ag_news.row_hash(ARTICLES[1])}\n")
    assert ag_news.training_and_validation(manifest) == ([ARTICLES[1]], [ARTICLES[2]])
    assert ag_news.official_test() == ARTICLES[:1]
    manifest.write_text("abc\n")
    with pytest.raises(ValueError, match=r"rows\.txt:1: no training row"):
        ag_news.training_and_validation(manifest)


def test_dinosaur_names_are_downloaded_and_lowered(serve, tmp_path):
    (tmp_path / "dinos.txt").write_text("Mei\nAardonyx\nMei")
    asked = serve(dinosaurs)
    assert dinosaurs.load() == ["mei", "aardonyx", "mei"]
    assert dinosaurs.REVISION in asked[0]


def test_tweets_end_at_blank_lines_and_lose_their_tags(serve, tmp_path):
    (tmp_path / "f.conll").write_text("Hi\tO\nParis\tB-LOC\n \n\nBye\tO\n")
    asked = serve(tweets)
    assert tweets.load("f") == ["Hi Paris", "Bye"]
    assert tweets.REVISION in asked[0]


@needs_data
def test_no_news_text_is_in_two_parts():
    parts = *ag_news.training_and_validation(INPUTS / "ag_news_rows.txt"), ag_news.official_test()
    assert [len(part) for part in parts] == [11_968, 1_500, 7_600]
    training, validation, test = ({article.text for article in part} for part in parts)
    assert not training & validation
    assert not (training | validation) & test


@needs_data
def test_the_manifest_lists_every_abstract():
    assert len(acl_abstracts.load(INPUTS / "acl_abstract_ids.csv")) == 25_926


@needs_data
def test_no_dinosaur_is_in_two_parts():
    names = [name for part in split_distinct(dinosaurs.load(), seed=0) for name in part]
    assert len(names) == len(set(names)) == 1_524


@needs_data
def test_no_handle_survives_tokenization():
    posts = [tweet for section in tweets.SECTIONS for tweet in tweets.load(section)]
    assert sum("@" in tweet for tweet in posts) > 1000
    tokens = {token for tweet in posts for token in tweet_tokens(tweet)}
    assert not [token for token in tokens if token.partition("@")[2][:1].isalnum()]
