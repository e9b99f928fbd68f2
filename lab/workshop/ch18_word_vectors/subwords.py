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
    learner = _with_word_splitting(model(unk_token=UNKNOWN))
    # WordPiece's trainer breaks ties by id, and numbers its one-letter continuing pieces in an
    # order that changes with each run. Named beforehand, they get the same ids every time.
    named = _continuing_letters(learner, texts) if kind == "wordpiece" else []
    settings = trainer(vocab_size=size, special_tokens=[UNKNOWN, *named], show_progress=False)
    learner.train_from_iterator(texts, settings)
    tokenizer = _with_word_splitting(learner.model)  # In this one they are not special.
    tokenizer.add_special_tokens([UNKNOWN])
    return tokenizer


def tokenize(tokenizer: Tokenizer, texts: Sequence[str]) -> list[list[str]]:
    return [encoding.tokens for encoding in tokenizer.encode_batch(list(texts))]


def _with_word_splitting(model: models.Model) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return tokenizer


def _continuing_letters(tokenizer: Tokenizer, texts: Sequence[str]) -> list[str]:
    lowered = map(tokenizer.normalizer.normalize_str, texts)
    words = {word for text in lowered for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)}
    return sorted({f"##{letter}" for word in words for letter in word[1:]})
