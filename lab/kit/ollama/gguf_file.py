"""Write a Llama-style model as a 16-bit GGUF file, the format that Ollama runs. Needs no torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal

# A GGUF file does not hold the rule that splits text before merging: it names one that is built in.
SMOLLM_SPLITS = ["Digits", "ByteLevel"]


def write_gguf(folder: Path, target: Path) -> None:
    """Convert the config, tokenizer and safetensors in `folder`."""
    config = _read_json(folder / "config.json")
    if config["model_type"] != "llama" or config.get("rope_scaling"):
        raise ValueError(f"{folder / 'config.json'}: only a plain Llama model can be converted")
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    _add_shape(writer, config)
    _add_tokenizer(writer, folder / "tokenizer.json", config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in _tensors(folder):
        if count := heads.get(name.split(".")[-2]):
            weights = _pair_up(weights, count)
        stored = weights.astype(np.float16) if weights.ndim == 2 else weights
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, path: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(path)
    splits = [step["type"] for step in tokenizer["pre_tokenizer"].get("pretokenizers", [])]
    if splits != SMOLLM_SPLITS:
        raise ValueError(f"{path}: only a tokenizer that splits text as SmolLM's can be converted")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if each in special else kinds.NORMAL for each in tokens])
    writer.add_token_merges(gguf.SpecialVocab(path.parent, load_merges=True).merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each tensor in float32. NumPy has no bfloat16, so the `gguf` package decodes the bytes."""
    for file in sorted(folder.glob("*.safetensors")):
        with SafetensorsLocal(file) as tensors:
            for name, tensor in tensors.items():
                kind = gguf.GGMLQuantizationType[tensor.dtype]
                yield name, gguf.dequantize(tensor.mmap_bytes(), kind).reshape(tensor.shape)


def _pair_up(weights: np.ndarray, heads: int) -> np.ndarray:
    """Positions rotate a head's rows in pairs: its two halves here, but neighbours in GGUF."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
