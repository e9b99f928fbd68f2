"""Many token sequences stored as one tree, so that a beginning they share is computed once.

A question's prompts all start with the question. In the tree each token is a node whose parent is
the token before it, and a model that lets each node attend to its ancestors alone computes exactly
what it would for each sequence by itself.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

ROOT = -1
SMALLEST_BLOCK = 32


class TokenTree:
    """Nodes are numbered as they are added, so a parent always comes before its children."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.depths: list[int] = []
        self._children: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, sequence: Sequence[int]) -> list[int]:
        """Add a sequence, and return the node of each of its tokens."""
        path = []
        parent = ROOT
        for depth, token in enumerate(sequence):
            node = self._children.setdefault((parent, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(parent)
                self.depths.append(depth)
            path.append(node)
            parent = node
        return path

    def attention_blocks(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Cut the nodes into equal blocks, and list the few nodes that each block attends to.

        Returns `keys[block, k]`, a node, and `visible[block, q, k]`, whether the block's node
        number q may see it. Most pairs of nodes are on different branches, so this is far less
        work than one mask over the whole tree.
        """
        # Every block repeats its ancestors, so a deep tree needs long blocks to stay small.
        size = max(SMALLEST_BLOCK, (max(self.depths) + 1) // 4)
        blocks = -(-len(self) // size)
        sees = np.eye(blocks * size, dtype=np.bool_)
        for node, parent in enumerate(self.parents):
            if parent != ROOT:
                sees[node, :node] = sees[parent, :node]
        by_block = sees.reshape(blocks, size, -1)
        needed = by_block.any(axis=1)
        keys = np.argsort(~needed, axis=1, kind="stable")[:, : needed.sum(axis=1).max()]
        return keys, np.stack(
            [rows[:, columns] for rows, columns in zip(by_block, keys, strict=True)]
        )
