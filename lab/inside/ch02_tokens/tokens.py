"""Into what pieces does a model's tokenizer cut text, and whose text takes the most pieces?

We split names, numbers, spaces and one sentence in eight languages; learn a few merges by hand and
replay the real ones; and set the size of each tokenizer beside the rows of its model's table.
"""

import json
from typing import Any

from tokenizers import Tokenizer

from lab.inside.ch02_tokens.bpe import count_pairs, join_pair, learn_merges, split_word
from lab.kit.roster import SIZES, model_folder, roster_entry
from shelf import Lab

PROMPT = "The capital of France is"
EXAMPLES = {
    "spaces": [" Paris", "Paris", " paris", " PARIS", "  Paris", " strawberry", "strawberry"],
    "names": [
        " John Smith",
        " Maria Garcia",
        " Wei Zhang",
        " Siobhán Ní Bhriain",
        " Oluwaseun Adeyemi",
    ],
    "numbers": ["7", "1948", "3.14159", "1,000,000", " million"],
}
TOY_WORDS = {"the": 8, "that": 4, "hat": 3, "cat": 2}
TOY_ROUNDS = 4
TOY_NEW_WORDS = ["chat", "heat", "thatch"]
TRACED_WORD = " Paris"
OTHER_FAMILY = "encoder_decoder"
SPACE = "Ġ"  # How a byte-level tokenizer's file writes a space.

FINDINGS = """
{prompt.text:q} is {prompt.tokens} tokens: {prompt.pieces:q}.
One sentence takes {languages.English.tokens} tokens in English, and {languages.Hindi.tokens} in \
Hindi.
The tokenizer has {tables.small.tokens:,d} tokens, {real.merges:,d} of them made by merges.
"""


def read(role: str, file: str) -> Any:
    return json.loads((model_folder(role, weights=False) / file).read_text(encoding="utf-8"))


def open_tokenizer(role: str) -> Tokenizer:
    return Tokenizer.from_file(str(model_folder(role, weights=False) / "tokenizer.json"))


def split(tokenizer: Tokenizer, text: str) -> dict[str, Any]:
    ids = tokenizer.encode(text, add_special_tokens=False).ids
    return {
        "text": text,
        "characters": len(text),
        "bytes": len(text.encode()),
        "tokens": len(ids),
        "ids": ids,
        # A piece that is only part of a character decodes as "�".
        "pieces": "|".join(tokenizer.decode([i], skip_special_tokens=False) for i in ids),
        "decodes_back": tokenizer.decode(ids) == text,
    }


def toy_example() -> dict[str, Any]:
    merges = learn_merges(TOY_WORDS, TOY_ROUNDS)
    pairs = [merge.pair for merge in merges]
    rounds = []
    for done, merge in enumerate(merges, start=1):
        words = {word: split_word(word, pairs[:done]) for word in TOY_WORDS}
        rounds.append(
            {
                "pair": " + ".join(merge.pair),
                "count": merge.count,
                "words": ", ".join("|".join(pieces) for pieces in words.values()),
                "tokens": sum(len(words[word]) * times for word, times in TOY_WORDS.items()),
            }
        )
    return {
        "words": TOY_WORDS,
        "letters": sum(len(word) * times for word, times in TOY_WORDS.items()),
        "first_counts": {" + ".join(pair): n for pair, n in count_pairs(TOY_WORDS).most_common()},
        "rounds": rounds,
        "new_words": {word: "|".join(split_word(word, pairs)) for word in TOY_NEW_WORDS},
    }


def real_merges(role: str) -> dict[str, Any]:
    """Replay the real tokenizer's merges on one word, and keep each one that changes it."""
    saved = read(role, "tokenizer.json")
    # Older files write a merge as one string, and newer ones as a pair.
    merges = [m.split(" ") if isinstance(m, str) else m for m in saved["model"]["merges"]]
    pieces, trace = list(TRACED_WORD.replace(" ", SPACE)), []
    for number, (left, right) in enumerate(merges, start=1):
        if (joined := join_pair(pieces, (left, right))) != pieces:
            pieces = joined
            trace.append({"merge": number, "pieces": "|".join(pieces).replace(SPACE, " ")})
    return {
        "single_bytes": sum(len(token) == 1 for token in saved["model"]["vocab"]),
        "merges": len(merges),
        "special": len(saved["added_tokens"]),
        "first": ["".join(pair).replace(SPACE, " ") for pair in merges[:10]],
        "trace": trace,
    }


def table_size(role: str) -> dict[str, Any]:
    config, tokenizer = read(role, "config.json"), open_tokenizer(role)
    return {
        "name": roster_entry(role)["name"],
        "tokens": tokenizer.get_vocab_size(),
        "rows": config["vocab_size"],
        "same_as_small": tokenizer.get_vocab() == open_tokenizer("small").get_vocab(),
    }


def measure(lab: Lab) -> dict[str, Any]:
    tokenizer, other = open_tokenizer("small"), open_tokenizer(OTHER_FAMILY)
    sentences = json.loads(lab.input("article_one.json").read_text(encoding="utf-8"))["sentences"]
    return {
        "prompt": split(tokenizer, PROMPT),
        **{kind: [split(tokenizer, text) for text in texts] for kind, texts in EXAMPLES.items()},
        "languages": {name: split(tokenizer, text) for name, text in sentences.items()},
        "other_family": {name: split(other, text) for name, text in sentences.items()},
        "context": read("small", "config.json")["max_position_embeddings"],
        "toy": toy_example(),
        "real": real_merges("small"),
        "tables": {role: table_size(role) for role in (*SIZES, OTHER_FAMILY)},
    }


if __name__ == "__main__":
    Lab.main(measure)
