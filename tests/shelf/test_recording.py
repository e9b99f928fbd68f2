"""What a lab gets for free."""

import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from sample_book import LAB

from shelf.recording import provenance
from shelf.recording.plain import plain

ROOT = Path(__file__).parents[2]
LONG_LAB = """\
import os, random, signal
from pathlib import Path
import numpy as np
from shelf import Lab

def work(item):
    with open("worked", "a") as log:
        log.write(str(item))
    if item == 3 and os.getenv("DIE"):
        os.kill(os.getpid(), signal.SIGKILL)
    return {"draws": (random.random(), np.random.rand()), item: np.float32(item)}

def measure(lab):
    scale = int(lab.input("scale.txt").read_text())
    return {"items": lab.each("items", range(6), work), "after": scale * random.random()}

if __name__ == "__main__":
    Lab.main(measure)
"""


def test_numpy_and_torch_values_become_plain_numbers():
    import torch

    values = {
        np.int64(3): [np.float64(2.9), np.int32(2), np.bool_(True), np.arange(2)],
        "torch": (
            torch.tensor(2.5, requires_grad=True),
            torch.tensor([1, 2]),
            torch.ones(1).bfloat16(),
        ),
        "odd": [float("nan"), np.float32("inf")],
    }
    expected = '{"3": [2.9, 2, true, [0, 1]], "torch": [2.5, [1, 2], [1.0]], "odd": [null, null]}'
    assert json.dumps(plain(values, finite=True)) == expected


def test_a_resumed_run_keeps_what_only_the_first_run_learned(monkeypatch):
    monkeypatch.setattr(provenance, "notes", {"models": {"small": {"id": "a/b"}}})
    provenance.restore({"models": {"small": {"id": "a/b", "parameters": 7}}, "seeds": {"1": 1}})
    expected = {"models": {"small": {"id": "a/b", "parameters": 7}}, "seeds": {"1": 1}}
    assert provenance.notes == expected


def test_a_result_has_its_provenance_and_nothing_private(book):
    book.add_lab()
    result = book.values("share")
    meta = result.pop("_meta")
    assert result == {"share": 0.375}
    assert (meta["format"], meta["status"], meta["script"]) == (2, "executed", "lab/share.py")
    assert (meta["seeds"], meta["probe"]) == ([0], {"eighth": 0.125})
    assert list(meta["inputs"]["files"]) == ["lab/inputs/count.txt"]
    assert meta["machine"]["device"] == "cpu"
    for private in (str(Path.home()), str(book.root), f'"{socket.gethostname()}"'):
        assert private not in book.read("lab/out/share.json")


def test_a_killed_lab_leaves_the_earlier_result_and_resumes_to_the_same_values(book):
    book.write("lab/long.py", LONG_LAB)
    book.write("lab/inputs/scale.txt", "1")
    book.shelf("run")
    whole = book.read("lab/out/long.json")
    book.write("worked", "")
    book.shelf("run", "--force", env={"DIE": "1"}, status=1)
    assert book.read("lab/out/long.json") == whole
    with (book.root / "lab/out/.progress/long.jsonl").open("a") as progress:
        progress.write('{"key": "half a li')
    book.shelf("run", "--force")
    assert book.read("worked") == "0123" + "345"
    assert book.values("long") | {"_meta": 0} == json.loads(whole) | {"_meta": 0}
    assert not (book.root / "lab/out/.progress/long.jsonl").exists()


@pytest.mark.parametrize(
    "change",
    [
        ("lab/long.py", "range(6)", "range(5)"),
        ("lab/inputs/scale.txt", "1", "2"),
        ("lab/kit/shared.py", "1", "22"),
    ],
)
def test_saved_progress_is_not_reused_after_a_change(book, change):
    book.write("lab/long.py", LONG_LAB)
    book.write("lab/inputs/scale.txt", "1")
    book.write("lab/kit/shared.py", "X = 1")
    book.edit("lab/long.py", "import os", "from lab.kit.shared import X\nimport os")
    book.edit("lab/long.py", "item == 3", "item == 3 and X")
    book.shelf("run", env={"DIE": "1"}, status=1)
    book.edit(*change)
    book.shelf("run")
    assert book.read("worked").startswith("0123" + "01234")


def test_a_lab_that_cannot_run_is_a_gap_but_never_replaces_a_result(book):
    book.add_lab()
    real = book.read("lab/out/share.json")
    book.edit("lab/share.py", "import Lab", "import Lab, Unavailable")
    book.edit("lab/share.py", 'return {"eighth": 1 / 8}', 'raise Unavailable("no meter")')
    assert "the earlier result stays" in book.shelf("run", status=1)
    assert book.read("lab/out/share.json") == real
    (book.root / "lab/out/share.json").unlink()
    assert "recorded as unexecuted" in book.shelf("run", status=1)
    assert book.values("share")["_meta"]["cause"] == "no meter"
    assert "share: running" in book.shelf("run")
    assert "Nothing could be run" in book.shelf("verify", status=1)


def test_a_model_that_cannot_be_downloaded(book):
    class NotFound(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        do_HEAD = do_GET

    hub = HTTPServer(("127.0.0.1", 0), NotFound)
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    book.write(
        "lab/models.toml",
        f'profile = "default"\n\n[default.small]\nid = "no/model"\nrevision = "{"0" * 40}"\n',
    )
    shutil.copy(ROOT / "lab/kit/roster.py", book.write("lab/kit/roster.py", ""))
    book.write(
        "lab/share.py",
        LAB.replace("1 / 8", 'model_folder("small")').replace(
            "from shelf", "from lab.kit.roster import model_folder\nfrom shelf"
        ),
    )
    environment = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(book.root / "hub"),
    }
    output = book.shelf("run", env=environment, status=1)
    hub.shutdown()
    assert "lab/models.toml:3: cannot download no/model" in output
    assert book.values("share")["_meta"]["status"] == "unexecuted"
