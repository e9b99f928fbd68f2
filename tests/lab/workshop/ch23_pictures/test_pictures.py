import base64
import hashlib
import io
from collections import Counter

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from PIL import Image

from lab.kit.datasets import photographs
from lab.kit.roster import PROJECT
from lab.workshop.ch23_pictures import picture_marks
from lab.workshop.ch23_pictures.figures import photograph
from lab.workshop.ch23_pictures.picture_scoring import is_accepted, nearest, patches

HEADER = "name,use,category,file,upstream,sha256,author,licence,source\n"


def test_a_figure_holds_the_attached_file_as_it_is_with_its_credit(tmp_path, monkeypatch):
    assert PROJECT.root == photograph.ROOT
    monkeypatch.setattr(photograph, "ROOT", tmp_path)
    Image.linear_gradient("L").convert("RGB").save(tmp_path / "ramp.jpg")
    figure, svg = Figure(), io.BytesIO()
    thumbnail = {"file": "ramp.jpg", "author": "A. Maker", "licence": "CC0"}
    photograph.show_photograph(figure.subplots(), thumbnail)
    figure.savefig(svg, format="svg")
    assert base64.b64encode((tmp_path / "ramp.jpg").read_bytes()) in svg.getvalue()
    assert b"A. Maker" in svg.getvalue()


def test_the_ramp_sums():
    assert patches(np.arange(16).reshape(4, 4), 2).sum(axis=1).tolist() == [10, 18, 42, 50]


def test_patches_times_weights_is_a_strided_convolution():
    generator = np.random.default_rng(0)
    picture, weights = generator.random((4, 6, 3)), generator.random((5, 2, 2, 3))
    expected = torch.conv2d(
        torch.tensor(picture).permute(2, 0, 1), torch.tensor(weights).permute(0, 3, 1, 2), stride=2
    )
    assert patches(picture, 2) @ weights.reshape(5, -1).T == pytest.approx(
        expected.flatten(1).T.numpy()
    )


def test_a_picture_that_does_not_divide_is_refused():
    with pytest.raises(ValueError, match="4 by 5 pixels"):
        patches(np.zeros((4, 5)), 2)


def test_an_answer_must_match_whole():
    assert is_accepted("A Guitar.", ["guitar"])
    assert not is_accepted("black and white", ["black"])
    assert not is_accepted("14", ["4", "four"])


def test_the_nearest_reference_wins_and_a_tie_goes_to_the_first():
    assert nearest([-0.9, 0.4, 0.4], ["a", "b", "c"]) == "b"


def test_a_changed_caption_inherits_no_judgement():
    judgements = [{"photograph": "dog", "text": "A dog.", "verdict": "sound", "reason": "Yes."}]
    marked = picture_marks.mark_captions({"dog": {"text": "A dog."}}, judgements)
    assert marked["verdicts"]["sound"] == 1
    changed = picture_marks.mark_captions({"dog": {"text": "A dog!"}}, judgements)
    assert (changed["verdicts"]["sound"], changed["verdicts"]["unjudged"]) == (0, 1)


def test_a_download_is_checked_against_the_manifest(tmp_path, monkeypatch):
    file = tmp_path / "red.webp"
    Image.new("RGB", (3, 2), "red").save(file, lossless=True)
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    row = f"red,scene,test,scenes/red.webp,farm/red.webp,{digest},Nobody,CC0,nowhere\n"
    (tmp_path / "list").write_text(HEADER + row)
    served = {(f"{photographs.FILES}/farm/red.webp", digest): file}
    monkeypatch.delenv("LAB_DATA", raising=False)
    monkeypatch.setattr(photographs, "download", lambda *request: served[request])
    red = photographs.load(tmp_path / "list")["red"]
    assert np.asarray(red.open()).tolist() == [[[255, 0, 0]] * 3] * 2
    Image.new("RGB", (3, 2), "blue").save(file)
    with pytest.raises(ValueError, match="not the photograph listed as red"):
        red.open()
    (tmp_path / "list").write_text(HEADER + row + row.replace("red,scene", "again,query"))
    with pytest.raises(ValueError, match="line 3: again repeats red"):
        photographs.load(tmp_path / "list")


def test_each_category_has_four_references_and_two_other_queries():
    photos = photographs.load(
        PROJECT.lab / "workshop/ch23_pictures/inputs/photographs.csv"
    ).values()
    for use, size in (("reference", 4), ("query", 2)):
        assert list(Counter(p.category for p in photos if p.use == use).values()) == [size] * 4
    assert len({photo.source for photo in photos}) == len(photos)
