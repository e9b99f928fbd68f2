"""Training one vector a token with gensim, and averaging those vectors over a text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

METHODS = ("cbow", "skipgram")


def train_vectors(
    texts: Sequence[Sequence[str]], method: str, width: int, seed: int, **settings: int
) -> KeyedVectors:
    """`settings` are gensim's own: `window`, `min_count` and `epochs`."""
    if method not in METHODS:
        raise ValueError(f"there is no method {method!r}; there are: {', '.join(METHODS)}")
    # With more than one worker the order of the updates, and so the result, changes every run.
    skip_gram = int(method == "skipgram")
    return Word2Vec(texts, vector_size=width, sg=skip_gram, seed=seed, workers=1, **settings).wv


def neighbours(
    vectors: KeyedVectors, plus: Sequence[str], minus: Sequence[str] = (), count: int = 5
) -> list[dict[str, Any]]:
    """The tokens nearest by cosine to a sum of unit vectors. The query's own are left out."""
    found = vectors.most_similar(positive=list(plus), negative=list(minus), topn=count)
    return [{"word": word, "cosine": cosine} for word, cosine in found]


def pool(vectors: KeyedVectors, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """Each text's mean vector. Tokens with no vector are skipped; with none left, it is zero."""
    index = vectors.key_to_index
    pooled = np.zeros((len(texts), vectors.vector_size), dtype=np.float32)
    for row, tokens in enumerate(texts):
        if known := [index[token] for token in tokens if token in index]:
            pooled[row] = vectors.vectors[known].mean(axis=0)
    return pooled


def without_each(tokens: Sequence[str]) -> list[list[str]]:
    """The text once for each of its tokens, with that one removed."""
    return [[*tokens[:i], *tokens[i + 1 :]] for i in range(len(tokens))]
