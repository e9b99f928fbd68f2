"""How do word splitting, BPE and WordPiece cut up the news?

All three learn a vocabulary of the same size from the training articles. We compare them on five
model-written sentences and on the validation articles, and save them.
"""

from collections import Counter
from typing import Any

from tokenizers import Tokenizer

from lab.kit.datasets import ag_news
from lab.kit.training.scratch import scratch_file
from lab.workshop.ch18_word_vectors.subwords import KINDS, UNKNOWN, tokenize, train_tokenizer
from shelf import Lab

SIZE = 10_000
SENTENCES = [
    "Oil prices rose on Monday.",
    "Nanotechnologists unveil microturbines.",
    "The goverment anounced new taxes.",
    "Profits hit $48,315 in 2031.",
    "A café opens in Zürich.",
]

PRECISION = {"kinds": 1e-9}  # Ratios of exact counts.
FINDINGS = """
Tokens in a validation article, and the share that are unknown:
Words: {kinds.words.tokens_an_article:.1f} and {kinds.words.unknown_share:.3%}.
BPE: {kinds.bpe.tokens_an_article:.1f} and {kinds.bpe.unknown_share:.3%}.
WordPiece: {kinds.wordpiece.tokens_an_article:.1f} and {kinds.wordpiece.unknown_share:.3%}.
"""


def describe(kind: str, training: list[str], validation: list[str]) -> dict[str, Any]:
    path = str(scratch_file(f"news-{kind}.json"))
    train_tokenizer(kind, training, SIZE).save(path)
    tokenizer = Tokenizer.from_file(path)  # All that follows rests on the saved copy.
    size = tokenizer.get_vocab_size()
    uses = Counter(token for tokens in tokenize(tokenizer, training) for token in tokens)
    held_out = [token for tokens in tokenize(tokenizer, validation) for token in tokens]
    unused = [token for token in map(tokenizer.id_to_token, range(size)) if token not in uses]
    return {
        "size": size,
        "training_tokens": uses.total(),
        "never_used": len(unused),
        "used_once": sum(count == 1 for count in uses.values()),
        "first_long_unused": [token for token in unused if len(token) > 5][:3],
        "tokens_an_article": len(held_out) / len(validation),
        "unknown_share": held_out.count(UNKNOWN) / len(held_out),
        "sentences": [" ".join(tokens) for tokens in tokenize(tokenizer, SENTENCES)],
    }


def read(lab: Lab) -> list[list[str]]:
    parts = ag_news.training_and_validation(lab.input("ag_news_rows.txt"))
    return [[article.text for article in part] for part in parts]


def measure(lab: Lab) -> dict[str, Any]:
    training, validation = read(lab)
    return {
        "sentences": [{"text": text} for text in SENTENCES],
        "kinds": {kind: describe(kind, training, validation) for kind in KINDS},
    }


def probe(lab: Lab) -> dict[str, Any]:
    training, _ = read(lab)
    return {"tokens": tokenize(train_tokenizer("bpe", training[:500], 1000), SENTENCES)}


if __name__ == "__main__":
    Lab.main(measure, probe)
