import gzip
import json
import os
import zipfile

import pytest

from lab.kit.datasets import policies, scifact
from lab.kit.retrieval.pieces import CUTS, OVERLAP_WORDS, cut
from lab.kit.roster import PROJECT
from lab.meaning.ch10_retrieval.known_answers import hits, is_hit, read_questions

INPUTS = PROJECT.lab / "meaning/ch10_retrieval/inputs"
needs_data = pytest.mark.skipif(not os.getenv("LAB_DATA"), reason="LAB_DATA names no data folder")
ABSTRACT = {"_id": "7", "title": "Bees.", "text": "They see\u2028blue."}
SCIFACT_FILES = {
    "corpus.jsonl": json.dumps(ABSTRACT, ensure_ascii=False) + "\n",
    "queries.jsonl": '{"_id": "1", "text": "Bees see."}\n{"_id": "2", "text": "Not tested."}\n',
    "qrels/test.tsv": "query-id\tcorpus-id\tscore\r\n1\t7\t1\r\n1\t8\t0\r\n",
}


@pytest.mark.parametrize("route", ["download", "local"])
def test_both_routes_read_scifact_alike(route, tmp_path, monkeypatch):
    if route == "download":
        with zipfile.ZipFile(tmp_path / "scifact.zip", "w") as archive:
            for name, content in SCIFACT_FILES.items():
                archive.writestr(f"scifact/{name}", content)
        monkeypatch.delenv("LAB_DATA", raising=False)
        monkeypatch.setattr(scifact, "download", lambda url, sha256: tmp_path / "scifact.zip")
    else:
        folder = tmp_path / "scifact"
        (folder / "qrels").mkdir(parents=True)
        for name, content in SCIFACT_FILES.items():
            (folder / name).write_bytes(content.encode())
        packed = gzip.compress(SCIFACT_FILES["corpus.jsonl"].encode())
        (folder / "corpus.jsonl.gz").write_bytes(packed)
        monkeypatch.setenv("LAB_DATA", str(tmp_path))
    assert scifact.abstracts() == {"7": "Bees. They see\u2028blue."}
    assert scifact.claims() == [scifact.Claim("1", "Bees see.", ("7",))]


def test_a_policy_is_downloaded_at_the_pinned_revision(tmp_path, monkeypatch):
    (tmp_path / "manifest").write_text("terms/logo.md\n")
    (tmp_path / "copy").write_text("---\ntitle: Logo\n---\nAsk first.\n")
    address = f"https://raw.githubusercontent.com/github/site-policy/{policies.REVISION}"
    served = {f"{address}/Policies/terms/logo.md": tmp_path / "copy"}
    monkeypatch.delenv("LAB_DATA", raising=False)
    monkeypatch.setattr(policies, "download", served.__getitem__)
    [piece] = cut(policies.load(tmp_path / "manifest"), "sections")
    assert (piece.document, piece.text) == ("logo.md", "Logo\nAsk first.")


@needs_data
def test_scifact_has_its_published_sizes():
    abstracts, claims = scifact.abstracts(), scifact.claims()
    relevant = [abstract for claim in claims for abstract in claim.relevant]
    assert (len(abstracts), len(claims), len(relevant)) == (5183, 300, 339)
    assert set(relevant) <= set(abstracts)


@needs_data
def test_every_answer_is_in_its_section_and_survives_every_cut():
    documents = policies.load(INPUTS / "policy_files.txt")
    pieces = {how: cut(documents, how) for how in CUTS}
    questions = read_questions(INPUTS / "policy_questions.csv")
    assert len({document.name for document in documents}) == len(documents)
    assert len(questions) >= 60
    for answer in (answer for answers in questions.values() for answer in answers):
        assert len(answer.phrase.split()) <= OVERLAP_WORDS
        assert all(hits(cut_one_way, [answer]) for cut_one_way in pieces.values())
        headings = [s.heading.split(" > ")[-1] for s in pieces["sections"] if is_hit(s, [answer])]
        assert headings == [answer.section]
