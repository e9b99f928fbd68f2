"""A Llama or Qwen2 model's parameters: derived from its config, and counted in its files."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import safe_open

# The part of the model that a tensor belongs to, by a word in its name.
PARTS = {
    "embed_tokens": "table",
    "lm_head": "table",
    "self_attn": "attention",
    "mlp": "mlp",
    "norm": "norms",
}


@dataclass(frozen=True)
class Architecture:
    vocabulary: int
    width: int
    layers: int
    mlp_width: int
    heads: int
    kv_heads: int
    tied: bool  # One table serves for reading tokens in and for scoring them on the way out.
    attention_biases: bool

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Architecture":
        family = config["model_type"]
        if family not in ("llama", "qwen2"):
            raise ValueError(f"the parameter formula covers llama and qwen2 models, not {family}")
        if config.get("attention_bias") or config.get("mlp_bias"):
            raise ValueError("the parameter formula does not cover attention_bias or mlp_bias")
        width = config["hidden_size"]
        if config.get("head_dim") not in (None, width // config["num_attention_heads"]):
            raise ValueError("the parameter formula needs heads that divide the width between them")
        return cls(
            vocabulary=config["vocab_size"],
            width=width,
            layers=config["num_hidden_layers"],
            mlp_width=config["intermediate_size"],
            heads=config["num_attention_heads"],
            kv_heads=config["num_key_value_heads"],
            tied=config["tie_word_embeddings"],
            attention_biases=family == "qwen2",
        )

    @property
    def kv_width(self) -> int:
        """Keys and values are narrower than queries when several heads share them."""
        return self.width // self.heads * self.kv_heads

    def parameters(self) -> dict[str, int]:
        d = self.width
        attention = 2 * d * d + 2 * d * self.kv_width
        if self.attention_biases:
            attention += d + 2 * self.kv_width
        return {
            "table": self.vocabulary * d * (1 if self.tied else 2),
            "attention": self.layers * attention,
            "mlp": self.layers * 3 * d * self.mlp_width,
            "norms": (2 * self.layers + 1) * d,
        }


def stored_shapes(folder: Path) -> dict[str, list[int]]:
    """Every tensor's shape, read from the files' headers without loading a weight."""
    shapes: dict[str, list[int]] = {}
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, framework="numpy") as file:
            names = file.keys()
            shapes |= {name: file.get_slice(name).get_shape() for name in names}
    return shapes


def count_by_part(shapes: Mapping[str, Sequence[int]]) -> dict[str, int]:
    counts = dict.fromkeys(PARTS.values(), 0)
    for name, shape in shapes.items():
        part = next((part for word, part in PARTS.items() if word in name), None)
        if part is None:
            raise ValueError(f"cannot tell which part of the model holds {name}")
        counts[part] += math.prod(shape)
    return counts
