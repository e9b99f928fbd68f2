"""Tokenizers trained on our own text. They differ only in how they cut a word."""

from collections.abc import Sequence

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

UNKNOWN = "[UNK]"
KINDS = {
    "words": (models.WordLevel, trainers.WordLevelTrainer),
    "bpe": (models.BPE, trainers.BpeTrainer),
    "wordpiece": (models.WordPiece, trainers.WordPieceTrainer),
}


def train_tokenizer(kind: str, texts: Sequence[str], size: int) -> Tokenizer:
    """A lower-casing tokenizer of at most `size` tokens, the unknown mark among them."""
    if kind not in KINDS:
        raise ValueError(f"there is no tokenizer {kind!r}; there are: {', '.join(KINDS)}")
    model, trainer = KINDS[kind]
    tokenizer = Tokenizer(model(unk_token=UNKNOWN))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    settings = trainer(vocab_size=size, special_tokens=[UNKNOWN], show_progress=False)
    tokenizer.train_from_iterator(texts, settings)
    return tokenizer


def tokenize(tokenizer: Tokenizer, texts: Sequence[str]) -> list[list[str]]:
    return [encoding.tokens for encoding in tokenizer.encode_batch(list(texts))]
