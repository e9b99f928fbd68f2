"""The client against a mock server, the converter against transformers, then a real server."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import tomllib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM

from lab.kit import ollama_import
from lab.kit.models import load_model
from lab.kit.ollama import client as asking
from lab.kit.ollama.gguf_file import write_gguf
from lab.kit.ollama.server import connect
from lab.kit.questions import Question
from lab.kit.roster import PROJECT, model_folder
from shelf import Unavailable
from shelf.recording.provenance import notes

QUESTION = Question("q", "Which is even?", ("1", "2", "3", "5"), 1)
STOPPED = {"response": "", "done": True, "done_reason": "stop", "eval_count": 1}
LEAVES_ITS_RUNNER = """
import http.server, json, os, subprocess, sys

runner = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(30)"])

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"models": [], "version": str(runner.pid)}).encode())

host, port = os.environ["OLLAMA_HOST"].split(":")
http.server.HTTPServer((host, int(port)), Handler).serve_forever()
"""


def listing(*pairs):
    top = [{"token": token, "logprob": logprob} for token, logprob in pairs]
    return {"response": top[0]["token"], "logprobs": [top[0] | {"top_logprobs": top}]}


@pytest.fixture
def mock(monkeypatch):
    """A server on loopback that gives `replies` in turn, and keeps what it was asked."""
    state = SimpleNamespace(replies=[], asked=[])
    details = {"quantization_level": "Q4_K_M"}
    fixed = {
        "/api/version": {"version": "0.24.0"},
        "/api/tags": {"models": [{"model": "tiny:latest", "size": 600, "details": details}]},
        "/api/show": {"model_info": {"general.parameter_count": 1000}},
    }

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path not in fixed:
                state.asked.append(json.loads(body))
            reply = fixed.get(self.path) or state.replies.pop(0)
            self.send_response(404 if "error" in reply else 200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.server_port}")
        yield state
        server.shutdown()


def test_true_bits_count_every_byte(mock):
    with connect() as client:
        assert asking.describe(client, "tiny")["bits_a_weight"] == 4.8


def test_an_unlisted_letter_gets_no_probability(mock):
    mock.replies = [listing((" B", -0.5), ("A", -1.0), (" D", -2.0), (" D", -9.0))]
    with connect() as client:
        assert asking.letter_logprobs(client, "tiny", QUESTION, shift=1) == [None, -0.5, None, -2.0]
    [request] = mock.asked
    assert request["prompt"] == "Question: Which is even?\nA. 2\nB. 3\nC. 5\nD. 1\nAnswer:"
    assert (request["raw"], request["logprobs"], request["top_logprobs"]) == (True, True, 20)


def test_marking_with_gaps():
    assert asking.chosen_option([None, -3.0, None, -2.0], shift=2) == 1
    assert asking.chosen_option([None] * 4) is None
    right = [[None, -1, -2, None], [-1, None, None, None], [None, None, -2, -1]]
    assert asking.right_by_rotation([*right, [None] * 4], answer=1)
    assert not asking.right_by_rotation([*right[:2], [None] * 4, [None] * 4], answer=1)


def test_a_model_that_stops_is_asked_again_and_then_left_as_a_gap(mock):
    mock.replies = [STOPPED, listing((" A", -2.0)), *[STOPPED] * len(asking.ATTEMPTS)]
    with connect() as client:
        assert asking.next_tokens(client, "tiny", "Answer:") == {" A": -2.0}
        assert asking.next_tokens(client, "tiny", "Answer:") == {}


def test_speed_leaves_out_the_first_token(mock):
    mock.replies = [{"response": "x", "eval_count": 11, "eval_duration": 500_000_000}]
    with connect() as client:
        assert asking.seconds_a_token(client, "tiny", "Once", 10) == 0.05


@pytest.mark.parametrize("timed", [{"eval_count": 11}, {"eval_count": 4, "eval_duration": 9}])
def test_a_reply_that_is_untimed_or_short_gives_no_speed(mock, timed):
    mock.replies = [{"response": "x"} | timed]
    with pytest.raises(Unavailable, match="did not time 10 tokens"), connect() as client:
        asking.seconds_a_token(client, "tiny", "Once", 10)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"error": "model 'huge' not found"}, "model 'huge' not found"),
        ({"response": "x", "done_reason": "length"}, "no log-probabilities; upgrade"),
    ],
)
def test_a_servers_failure_has_its_cause(mock, reply, cause):
    mock.replies = [reply]
    with pytest.raises(Unavailable, match=cause), connect() as client:
        asking.next_tokens(client, "huge", "Hello")


def test_an_unknown_model_names_the_fix(mock):
    with pytest.raises(Unavailable, match="no model huge.*ollama_import"), connect() as client:
        asking.describe(client, "huge")


def test_a_stopped_server(monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(Unavailable, match="not answering"), connect():
            pass


def test_no_ollama(monkeypatch, tmp_path):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="not installed"), connect():
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")
def test_a_runner_that_its_server_leaves_behind_is_ended(monkeypatch, tmp_path):
    """The stand-in dies at once when it is ended, as every program does on Windows."""
    (tmp_path / "ollama").write_text(f"#!{sys.executable}\n{LEAVES_ITS_RUNNER}")
    (tmp_path / "ollama").chmod(0o755)
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with connect():
        runner = psutil.Process(int(notes["packages"]["ollama server"]))
        assert runner.is_running()
    with suppress(psutil.NoSuchProcess):
        psutil.wait_procs([runner], timeout=1)
        assert runner.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("profile", ["default", "qwen"])
def test_every_profile_names_a_sixteen_bit_control(profile):
    entry = tomllib.loads((PROJECT.lab / "models.toml").read_text("utf-8"))[profile]["ollama"]
    model, _, tag = asking.unquantized_name(entry).partition(":")
    assert (model, tag[-2:]) == (entry["id"].partition(":")[0], "16")


def test_no_quantizer_names_the_fix(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="llama-quantize .* install llama.cpp"):
        ollama_import.main()


def test_the_lab_imports_no_torch():
    code = "import sys, lab.cost.ch07_quantization.through_ollama; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[4])


@pytest.fixture
def tiny_folder(tmp_path):
    bpe = Tokenizer(models.BPE())
    steps = [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel()]
    bpe.pre_tokenizer = pre_tokenizers.Sequence(steps)
    trainer = trainers.BpeTrainer(special_tokens=["<u>", "<s>", "</s>"], show_progress=False)
    bpe.train_from_iterator(["the cat sat on the mat"], trainer)
    bpe.save(str(tmp_path / "tokenizer.json"))
    shape = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
    shape |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
    shape |= {"vocab_size": bpe.get_vocab_size(), "rope_theta": 50.0, "tie_word_embeddings": True}
    torch.manual_seed(0)
    config = AutoConfig.for_model("llama", **shape)
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(tmp_path)
    return tmp_path


def test_transformers_reads_the_same_model_back_from_a_gguf_file(tiny_folder):
    write_gguf(tiny_folder, tiny_folder / "tiny.gguf")
    original, converted = (
        AutoModelForCausalLM.from_pretrained(tiny_folder, gguf_file=file, dtype=torch.float32)
        for file in (None, "tiny.gguf")
    )
    ids = torch.tensor([[1, 5, 9, 4, 7, 3]])
    torch.testing.assert_close(converted(ids).logits, original(ids).logits, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"model_type": "qwen2"}, "only a plain Llama"),
        ("tokenizer.json", {"pre_tokenizer": {"type": "ByteLevel"}}, "splits text as SmolLM"),
    ],
)
def test_a_model_that_would_convert_wrongly_is_refused(tiny_folder, file, change, cause):
    path = tiny_folder / file
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(ValueError, match=f"{file}: .*{cause}"):
        write_gguf(tiny_folder, tiny_folder / "tiny.gguf")


@pytest.mark.skipif(
    not (shutil.which("ollama") and shutil.which("llama-quantize")),
    reason="Ollama and llama.cpp are not both installed",
)
def test_a_real_server_agrees_with_torch(monkeypatch, tmp_path):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    model, tokenizer = load_model("small", device="cpu")
    # Digits test the rule for splitting text. After this prompt the likeliest token is the stop.
    prompt = "Question: What is 12.50 + 1234?\nA. 0.05\nB. it's  (3)\nAnswer:"
    turn = [{"role": "user", "content": prompt}]
    chat = tokenizer.apply_chat_template(turn, add_generation_prompt=True, tokenize=False)
    with connect() as client:
        ollama_import.import_folder(client, model_folder("small"), "small", {"q4": "q4_K_M"})
        assert asking.describe(client, "q4")["quantization"] == "Q4_K_M"
        assert next(iter(asking.next_tokens(client, "q4", "One, two, three,"))) == " four"
        for text, raw in ((prompt, True), (chat, False)):
            listed = asking.next_tokens(client, "small", prompt, raw=raw)
            logits = model(tokenizer(text, return_tensors="pt").input_ids).logits[0, -1]
            expected = logits.log_softmax(-1).topk(asking.MOST_LISTED).values.tolist()
            assert list(listed.values())[:5] == pytest.approx(expected[:5], abs=0.03)
