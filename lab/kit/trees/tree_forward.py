"""Run an unmodified transformers model over a token tree.

The model's own `forward` does the work, so whatever it does to its logits (scaling, capping) still
happens. Hooks and an attention function are attached for one call and then taken off again.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface, PreTrainedModel

from lab.kit.onednn import multiply_with_onednn
from lab.kit.trees.token_tree import TokenTree

# Architectures in which only plain attention mixes tokens and only `position_ids` places them.
# Each is tested. Recurrent layers, ALiBi or capped attention scores would be wrong on a tree.
TREE_ARCHITECTURES = frozenset(
    {
        "cohere",
        "gemma",
        "gemma3_text",
        "gpt2",
        "gpt_neox",
        "granite",
        "llama",
        "mistral",
        "olmo2",
        "phi",
        "qwen2",
        "qwen3",
        "smollm3",
    }
)


def supports_trees(model: PreTrainedModel) -> bool:
    return model.config.model_type in TREE_ARCHITECTURES


def tree_logits(model: PreTrainedModel, tree: TokenTree, nodes: Sequence[int]) -> Tensor:
    """The logits of the token that follows each of `nodes`, one row a node."""
    device = model.device
    wanted = torch.tensor(nodes, device=device)
    depths = torch.tensor(tree.depths, device=device)
    with ExitStack() as undo:
        undo.callback(model.set_attn_implementation, model.config._attn_implementation)
        model.set_attn_implementation("token_tree")
        _finish_only(model, wanted, len(tree), undo)
        multiply_with_onednn(model, undo)
        output = model(
            input_ids=torch.tensor([tree.tokens], device=device),
            position_ids=depths[None],
            tree_blocks=_Blocks(tree, depths, model.dtype),
            use_cache=False,
        )
    logits: Tensor = output.logits[0]
    return logits


class _Blocks:
    """A tree's attention blocks as tensors, with one additive mask for each sliding window."""

    def __init__(self, tree: TokenTree, depths: Tensor, dtype: torch.dtype) -> None:
        keys, visible = tree.attention_blocks()
        self.count, self.size, _ = visible.shape
        self.padding = self.count * self.size - len(tree)
        # The rows that fill the last block borrow the last node, and their output is dropped.
        self.keys = torch.from_numpy(keys).to(depths.device).clamp(max=len(tree) - 1)
        self._visible = torch.from_numpy(visible).to(depths.device)
        self._depths = depths
        self._dtype = dtype
        self._masks: dict[int | None, Tensor] = {}

    def mask(self, window: int | None) -> Tensor:
        if window not in self._masks:
            visible = self._visible
            if window is not None:
                depths = functional.pad(self._depths, (0, self.padding))
                distances = depths.view(self.count, self.size, 1) - depths[self.keys][:, None]
                visible = visible & (distances < window)
            self._masks[window] = torch.where(visible, 0.0, -torch.inf).to(self._dtype)[:, None]
        return self._masks[window]


def _tree_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    tree_blocks: _Blocks,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Attention from each node to its ancestors. Inputs are [1, heads, nodes, width]."""
    blocks = tree_blocks
    nodes = query.shape[2]

    def in_blocks(rows: Tensor) -> Tensor:
        return rows.unflatten(0, (blocks.count, -1)).transpose(1, 2)

    query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
    output = functional.scaled_dot_product_attention(
        in_blocks(functional.pad(query, (0, 0, 0, 0, 0, blocks.padding))),
        in_blocks(key.index_select(0, blocks.keys.flatten())),
        in_blocks(value.index_select(0, blocks.keys.flatten())),
        attn_mask=blocks.mask(sliding_window),
        scale=scaling,
        enable_gqa=True,
    )
    return output.transpose(1, 2).flatten(0, 1)[None, :nodes].contiguous(), None


AttentionInterface.register("token_tree", _tree_attention)


def _finish_only(model: PreTrainedModel, wanted: Tensor, nodes: int, undo: ExitStack) -> None:
    """After the last attention no node affects another, so skip the nodes that nobody scores."""

    def pick(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        return inputs[0][:, wanted]

    def put_back(_: nn.Module, __: Any, output: Tensor) -> Tensor:
        return output.new_zeros(1, nodes, output.shape[-1]).index_copy_(1, wanted, output)

    last_mlp = [module for name, module in model.named_modules() if name.endswith(".mlp")][-1]
    undo.enter_context(last_mlp.register_forward_pre_hook(pick))
    undo.enter_context(last_mlp.register_forward_hook(put_back))
    undo.enter_context(model.get_output_embeddings().register_forward_pre_hook(pick))
