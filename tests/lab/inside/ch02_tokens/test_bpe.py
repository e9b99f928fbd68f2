import json

import pytest
from tokenizers import Tokenizer, models, trainers

from lab.inside.ch02_tokens.bpe import Merge, count_pairs, join_pair, learn_merges, split_word

WORDS = {"the": 8, "that": 4, "hat": 3, "cat": 2}


@pytest.fixture(scope="module")
def library():
    tokenizer = Tokenizer(models.BPE())
    text = [word for word, times in WORDS.items() for _ in range(times)]
    tokenizer.train_from_iterator(text, trainers.BpeTrainer(show_progress=False))
    return tokenizer


def test_pairs_are_weighted_by_how_often_their_word_occurs():
    expected = {"th": 12, "he": 8, "ha": 7, "at": 9, "ca": 2}
    assert count_pairs(WORDS) == {tuple(pair): count for pair, count in expected.items()}


def test_merges_are_those_that_the_library_learns(library):
    expected = json.loads(library.to_str())["model"]["merges"]
    assert [list(merge.pair) for merge in learn_merges(WORDS, rounds=100)] == expected


@pytest.mark.parametrize("word", ["chat", "heat", "thatch", "teethe", "a"])
def test_new_words_split_as_the_library_splits_them(library, word):
    pairs = [merge.pair for merge in learn_merges(WORDS, rounds=100)]
    assert split_word(word, pairs) == library.encode(word).tokens


def test_a_piece_joins_only_one_neighbour():
    assert join_pair("aaaaa", ("a", "a")) == ["aa", "aa", "a"]


def test_the_first_of_two_equal_pairs_wins():
    assert learn_merges({"xy": 2, "ab": 2}, rounds=1) == [Merge(("x", "y"), 2)]
