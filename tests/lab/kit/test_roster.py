"""Another family of models, swapped in through the roster alone."""

import json
import shutil
import subprocess
import sys

import pytest
import transformers

from lab.kit.models import load_tokenizer
from lab.kit.roster import PROJECT
from shelf.store.project import Project
from shelf.store.roster import Roster


def test_a_lab_runs_on_the_qwen_profile(tmp_path):
    shutil.copytree(PROJECT.lab, tmp_path / "lab", ignore=shutil.ignore_patterns("out", "scratch"))
    tokenizer = load_tokenizer("small")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    transformers.set_seed(0)
    model = transformers.Qwen2ForCausalLM(
        transformers.Qwen2Config(vocab_size=len(tokenizer), **sizes, **heads)
    )
    roster = tmp_path / "lab/models.toml"
    roster.write_text(roster.read_text().replace('profile = "default"', 'profile = "qwen"', 1))
    # A folder of the project that has a model's id stands in for the download.
    for role in ("small", "medium", "large"):
        for part in (model, tokenizer):
            part.save_pretrained(tmp_path / Roster(Project(tmp_path))[role]["id"])

    subprocess.run(
        [sys.executable, "-m", "lab.inside.ch04_softmax.softmax"], cwd=tmp_path, check=True
    )

    result = json.loads((tmp_path / "lab/out/softmax.json").read_text("utf-8"))
    small = result["_meta"]["models"]["small"]
    assert (small["name"], small["parameters"]) == ("Qwen2.5-0.5B-Instruct", model.num_parameters())
    # Untrained weights favour no token.
    assert result["top"][0]["probability"] == pytest.approx(1 / len(tokenizer), rel=0.6)
