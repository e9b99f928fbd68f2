"""BM25, which scores a passage by the words that it shares with the question."""

from collections.abc import Sequence

import bm25s
import numpy as np
import snowballstemmer


def keywords(texts: Sequence[str]) -> list[list[str]]:
    """Lower-case stems, without the commonest English words: "the Accounts" gives "account"."""
    stemmer = snowballstemmer.stemmer("english")
    return bm25s.tokenize(
        list(texts), stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False
    )


def bm25_scores(questions: Sequence[str], passages: Sequence[str]) -> np.ndarray:
    """One row a question and one column a passage, at the library's default settings."""
    index = bm25s.BM25()
    index.index(keywords(passages), show_progress=False)
    nothing = np.zeros(len(passages), dtype=np.float32)
    return np.array(
        [index.get_scores(words) if words else nothing for words in keywords(questions)]
    )
