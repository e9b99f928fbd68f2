"""Log-probabilities of a question's options under any causal language model.

    items = score(model, tokenizer, questions)                 every procedure
    items = score(model, tokenizer, questions, ["text"])       the cheapest one alone

`lab.kit.procedures` describes an item and marks it. The numbers are those of a loop that runs one
prompt at a time; they come sooner because the prompts of a batch share one token tree.
"""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from lab.kit.generation.prompt_tokens import prompt_tokens
from lab.kit.procedures import PROCEDURES, Request, requests
from lab.kit.questions import Question
from lab.kit.trees.token_tree import TokenTree
from lab.kit.trees.tree_forward import supports_trees, tree_logits

# A CPU is fastest while a batch's activations fit in its cache; a GPU wants far more at once.
CPU_BATCH_TOKENS = 512
GPU_BATCH_TOKENS = 4096
# A tree's masks grow with the square of its size. Requests that would pass this start another.
MAX_TREE_TOKENS = 8192


class UnscorableError(ValueError):
    """A request that the model cannot be given as it stands."""


class Encoded(NamedTuple):
    """The tokens that the model reads. Its last `len(targets)` outputs should be `targets`."""

    inputs: tuple[int, ...]
    targets: tuple[int, ...]


def score(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    questions: Iterable[Question],
    procedures: Sequence[str] = PROCEDURES,
    batch_tokens: int | None = None,
) -> list[dict[str, Any]]:
    """One item for each question, in order."""
    return list(score_each(model, tokenizer, questions, procedures, batch_tokens))


def score_each(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    questions: Iterable[Question],
    procedures: Sequence[str] = PROCEDURES,
    batch_tokens: int | None = None,
) -> Iterator[dict[str, Any]]:
    """Like `score`, but reads the questions and yields their items a batch at a time."""
    if batch_tokens is None:
        batch_tokens = CPU_BATCH_TOKENS if model.device.type == "cpu" else GPU_BATCH_TOKENS
    batch = _Batch(model)
    waiting: list[tuple[Question, dict[str, list[Encoded]]]] = []
    for question in questions:
        encoded = encode_question(model.config, tokenizer, question, procedures)
        waiting.append((question, encoded))
        for group in encoded.values():
            batch.add(group)
        if batch.tokens >= batch_tokens:
            logprobs = batch.run()
            yield from (_item(*entry, logprobs) for entry in waiting)
            batch, waiting = _Batch(model), []
    logprobs = batch.run()
    yield from (_item(*entry, logprobs) for entry in waiting)


def request_logprobs(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, asked: Sequence[Request]
) -> list[float]:
    """The summed log-probability of each continuation, for prompts of your own."""
    encoded = _encode(model.config, tokenizer, asked, "a request")
    batch = _Batch(model)
    batch.add(encoded)
    logprobs = batch.run()
    return [logprobs[request] for request in encoded]


def encode_question(
    config: PreTrainedConfig,
    tokenizer: PreTrainedTokenizerBase,
    question: Question,
    procedures: Sequence[str] = PROCEDURES,
) -> dict[str, list[Encoded]]:
    """Each procedure's requests as tokens. Refuses a question that the model cannot hold."""
    if not procedures or not set(procedures) <= set(PROCEDURES):
        raise ValueError(f"choose procedures from {', '.join(PROCEDURES)}, not {procedures!r}")
    asked = {name: requests(question, name) for name in PROCEDURES if name in procedures}
    everything = [request for group in asked.values() for request in group]
    label = f"question {question.id} ({shorten(question.text, 40, placeholder='...')!r})"
    encoded = iter(_encode(config, tokenizer, everything, label))
    return {name: [next(encoded) for _ in group] for name, group in asked.items()}


def _encode(
    config: PreTrainedConfig,
    tokenizer: PreTrainedTokenizerBase,
    asked: Sequence[Request],
    name: str,
) -> list[Encoded]:
    """Split each request into tokens where lm-evaluation-harness does, so that scores compare.

    Tokens can merge across the end of a prompt, so a continuation is never tokenized alone: it is
    whatever the joined text has beyond the prompt's number of tokens. White space that ends a
    prompt counts as part of the continuation.
    """
    pairs = [(prompt.rstrip(), prompt + continuation) for prompt, continuation in asked]
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    tokens = dict(zip(texts, prompt_tokens(tokenizer, texts), strict=True))
    context = getattr(config.get_text_config(), "max_position_embeddings", None)
    encoded = []
    for request, (prompt, joined) in zip(asked, pairs, strict=True):
        targets = tokens[joined][len(tokens[prompt]) :]
        if not tokens[prompt]:
            raise UnscorableError(f"{name} has an empty prompt")
        if not targets:
            raise UnscorableError(
                f"{name} leaves nothing to score: {request.continuation!r} adds no token "
                "to its prompt. Start it with a space."
            )
        inputs = tokens[prompt] + targets[:-1]
        if context is not None and len(inputs) > context:
            raise UnscorableError(
                f"{name} is too long: it takes {len(inputs):,} tokens, and the model's context "
                f"holds {context:,}. Shorten it or leave it out."
            )
        if len(inputs) > MAX_TREE_TOKENS:
            raise UnscorableError(
                f"{name} is too long: it takes {len(inputs):,} tokens, and the scorer's limit "
                f"is {MAX_TREE_TOKENS:,}. Shorten it or leave it out."
            )
        encoded.append(Encoded(tuple(inputs), tuple(targets)))
    return encoded


class _Batch:
    """Requests gathered into token trees: nearly always one tree, run in one forward pass."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._trees: list[tuple[TokenTree, dict[Encoded, list[int]]]] = []
        self._paths: dict[tuple[int, ...], tuple[dict[Encoded, list[int]], list[int]]] = {}

    @property
    def tokens(self) -> int:
        return sum(len(tree) for tree, _ in self._trees)

    def add(self, encoded: Iterable[Encoded]) -> None:
        # A model that cannot read a tree gets one without branches for each distinct input.
        room = MAX_TREE_TOKENS if supports_trees(self._model) else 0
        for request in encoded:
            if request.inputs not in self._paths:
                if not self._trees or len(self._trees[-1][0]) + len(request.inputs) > room:
                    self._trees.append((TokenTree(), {}))
                tree, scored = self._trees[-1]
                self._paths[request.inputs] = scored, tree.add(request.inputs)
            scored, path = self._paths[request.inputs]
            scored[request] = path[-len(request.targets) :]

    @torch.inference_mode()
    def run(self) -> dict[Encoded, float]:
        logprobs = {}
        for tree, scored in self._trees:
            nodes = sorted({node for path in scored.values() for node in path})
            row_of = {node: row for row, node in enumerate(nodes)}
            rows = [row_of[node] for path in scored.values() for node in path]
            targets = [token for request in scored for token in request.targets]
            table = self._logits(tree, nodes).log_softmax(dim=-1, dtype=torch.float32)
            by_token = iter(table[rows, targets].tolist())
            for request in scored:
                logprobs[request] = sum(next(by_token) for _ in request.targets)
        return logprobs

    def _logits(self, tree: TokenTree, nodes: list[int]) -> Tensor:
        if supports_trees(self._model):
            return tree_logits(self._model, tree, nodes)
        tokens = torch.tensor([tree.tokens], device=self._model.device)
        logits: Tensor = self._model(input_ids=tokens, use_cache=False).logits[0, nodes]
        return logits


def _item(
    question: Question, encoded: dict[str, list[Encoded]], logprobs: dict[Encoded, float]
) -> dict[str, Any]:
    item: dict[str, Any] = {
        "id": question.id,
        "topic": question.topic,
        "answer": question.answer,
        "characters": [len(option) for option in question.options],
    }
    count = len(question.options)
    for procedure, group in encoded.items():
        values = [logprobs[request] for request in group]
        if procedure == "rotation":
            shifts = [values[start : start + count] for start in range(0, len(values), count)]
            item[procedure] = {"logprobs": shifts}
        else:
            item[procedure] = {"logprobs": values}
        if procedure == "text":
            item[procedure]["tokens"] = [len(request.targets) for request in group]
    return item
