"""Texts to vectors of length one, by the role of a model in the roster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

from lab.kit.devices import choose_device
from lab.kit.models import note_weights
from lab.kit.onednn import multiply_with_onednn
from lab.kit.roster import model_folder, roster_entry

# A CPU is fastest while a batch's activations fit in its cache; a GPU wants far more at once.
CPU_BATCH_TOKENS = 1024
GPU_BATCH_TOKENS = 32768


class Embedder:
    """A sentence-transformers model with the prefixes that it was trained to expect."""

    def __init__(self, role: str = "embedder", *, prefixes: bool = True) -> None:
        entry = roster_entry(role)
        self.name: str = entry["name"]
        self.query_prefix: str = entry.get("query_prefix", "") if prefixes else ""
        self.passage_prefix: str = entry.get("passage_prefix", "") if prefixes else ""
        self.folder = model_folder(role)
        self.model = SentenceTransformer(str(self.folder), device=str(choose_device()))
        self.max_tokens: int = self.model.max_seq_length
        note_weights(role, self.model)

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed([self.query_prefix + text for text in texts])

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed([self.passage_prefix + text for text in texts])

    def passage_tokens(self, texts: Sequence[str]) -> list[int]:
        """Lengths before cutting. The library drops what lies past `max_tokens` without a word."""
        return _count_tokens(self.model, [self.passage_prefix + text for text in texts])

    def _embed(self, texts: list[str]) -> np.ndarray:
        vectors = np.empty((len(texts), self.model.get_embedding_dimension()), dtype=np.float32)
        with ExitStack() as undo:
            multiply_with_onednn(self.model, undo)
            for rows in _batches(self.model, texts):
                vectors[rows] = self.model.encode(
                    [texts[row] for row in rows], batch_size=len(rows), normalize_embeddings=True
                )
        return vectors


class Reranker:
    """A cross-encoder, which reads a question and a passage together and scores the pair."""

    def __init__(self, role: str = "reranker") -> None:
        self.name: str = roster_entry(role)["name"]
        self.model = CrossEncoder(str(model_folder(role)), device=str(choose_device()))
        self.max_tokens: int = self.model.max_seq_length
        note_weights(role, self.model)

    def pair_tokens(self, question: str, passages: Sequence[str]) -> list[int]:
        """Lengths before cutting."""
        return _count_tokens(self.model, [(question, passage) for passage in passages])

    def scores(self, question: str, passages: Sequence[str]) -> np.ndarray:
        pairs = [(question, passage) for passage in passages]
        scores = np.empty(len(pairs), dtype=np.float32)
        with ExitStack() as undo:
            multiply_with_onednn(self.model, undo)
            for rows in _batches(self.model, pairs):
                scores[rows] = self.model.predict([pairs[i] for i in rows], batch_size=len(rows))
        return scores


def _count_tokens(model: Any, inputs: Sequence[Any]) -> list[int]:
    if not inputs:
        return []
    return [len(ids) for ids in model.tokenizer(inputs, verbose=False)["input_ids"]]


def _batches(model: Any, inputs: Sequence[Any]) -> Iterator[list[int]]:
    """Row numbers, grouped by length in tokens so that hardly any time goes on padding."""
    lengths = [min(count, model.max_seq_length) for count in _count_tokens(model, inputs)]
    room = CPU_BATCH_TOKENS if model.device.type == "cpu" else GPU_BATCH_TOKENS
    longest_first = sorted(range(len(inputs)), key=lambda row: -lengths[row])
    start = 0
    while start < len(inputs):
        size = max(1, room // lengths[longest_first[start]])
        yield longest_first[start : start + size]
        start += size
