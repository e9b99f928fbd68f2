"""What can a word's company teach about its meaning?

We train CBOW vectors on abstracts of papers about language technology, and ask for similarities,
neighbours and sums. Each training is repeated with another seed, to show which answers are luck.
"""

from collections import Counter
from typing import Any

import numpy as np

from lab.kit.datasets import acl_abstracts
from lab.kit.retrieval.geometry import principal_components
from lab.kit.training.scratch import scratch_file
from lab.kit.training.seeds import spread_over
from lab.kit.training.word_splitting import plain_words
from lab.workshop.ch18_word_vectors.vector_table import VectorTable, cosines, neighbours
from lab.workshop.ch18_word_vectors.word2vec import train_vectors
from shelf import Lab

WIDTH, WINDOW, EPOCHS = 100, 5, 5
# "smt" is too rare for a minimum count of 100, so we train with a lower one as well.
MINIMUM_COUNTS = {"strict": 100, "lenient": 50}
SEEDS = (0, 1)
RIVALS = ("smt", "ner")
QUERIES = {
    "bert": (["bert"], []),
    "analogy": (["transformer", "lstm"], ["bert"]),
    "lstm": (["lstm"], []),
    "tree": (["tree"], []),
    "tree_minus_syntax": (["tree"], ["syntax"]),
}
GROUPS = {
    "Models": ["bert", "roberta", "t5", "transformer", "lstm", "cnn"],
    "Languages": ["german", "french", "chinese", "arabic", "hindi"],
    "Scores": ["bleu", "rouge", "f1", "accuracy", "recall"],
    "Tasks": ["parsing", "tagging", "summarization", "translation", "retrieval"],
}

# All but the last are the widest gap between our two seeds, from "spread", rounded up.
PRECISION = {
    "runs": 0.06,
    "spread": 0.06,
    "**.nmt.ner.rank": 80,
    "**.nmt.median_cosine": 0.003,
    "**.projection.share_kept": 0.005,
    "**.projection.points": 0.3,
    "probe": 1e-4,  # It moved by 1e-7 under another CPU instruction set.
}
FINDINGS = """
Of {distinct_words:,d} different words, {runs.strict[0].vocabulary:,d} get a vector.
The nearest to "bert" is {runs.strict[0].queries.bert[0].word:q}.
The nearest to transformer + lstm - bert is {runs.strict[0].queries.analogy[0].word:q}.
At the lower minimum count, "nmt" has a cosine of {runs.lenient[0].nmt.smt.cosine:.2f} with \
"smt", and {runs.lenient[0].nmt.ner.cosine:.2f} with "ner".
"""


def against_nmt(vectors: VectorTable) -> dict[str, Any]:
    """Each rival's cosine with "nmt", and its rank among all the other words."""
    found = cosines(vectors, ["nmt"])
    rivals = {
        word: {"cosine": found[word], "rank": list(found).index(word) + 1}
        for word in RIVALS
        if word in vectors
    }
    return rivals | {"median_cosine": np.median(list(found.values()))}


def project(vectors: VectorTable) -> dict[str, Any]:
    members = [(word, group) for group, words in GROUPS.items() for word in words]
    places, shares = principal_components([vectors.unit(word) for word, _ in members])
    points = [
        {"word": word, "group": group, "x": place[0], "y": place[1]}
        for (word, group), place in zip(members, places, strict=True)
    ]
    return {"points": points, "share_kept": shares[:2].sum()}


def read(lab: Lab) -> list[str]:
    return acl_abstracts.load(lab.input("acl_abstract_ids.csv"))


def measure(lab: Lab) -> dict[str, Any]:
    texts = [plain_words(abstract) for abstract in read(lab)]
    counts = Counter(word for text in texts for word in text)

    def train(minimum: int, seed: int) -> dict[str, Any]:
        settings = {"window": WINDOW, "min_count": minimum, "epochs": EPOCHS}
        vectors = train_vectors(texts, "cbow", WIDTH, lab.seed(seed), **settings)
        vectors.save(scratch_file(f"acl-minimum-{minimum}-seed-{seed}.npz"))
        return {
            "vocabulary": len(vectors),
            "nmt": against_nmt(vectors),
            "queries": {name: neighbours(vectors, *query) for name, query in QUERIES.items()},
            "projection": project(vectors),
        }

    runs = {name: [train(least, seed) for seed in SEEDS] for name, least in MINIMUM_COUNTS.items()}
    first, second = (
        {name: {row["word"] for row in rows} for name, rows in run["queries"].items()}
        for run in runs["strict"][:2]
    )
    return {
        "settings": {"width": WIDTH, "window": WINDOW, "epochs": EPOCHS} | MINIMUM_COUNTS,
        "abstracts": len(texts),
        "words": counts.total(),
        "distinct_words": len(counts),
        "counts": {word: counts[word] for word in ("nmt", *RIVALS)},
        "runs": runs,
        "spread": {name: spread_over(seeded) for name, seeded in runs.items()},
        "shared_neighbours": {name: len(first[name] & second[name]) for name in QUERIES},
    }


def probe(lab: Lab) -> dict[str, Any]:
    texts = [plain_words(abstract) for abstract in read(lab)[:500]]
    vectors = train_vectors(texts, "cbow", WIDTH, 0, window=WINDOW, min_count=20, epochs=1)
    return {"vocabulary": len(vectors), "model": vectors["model"][:5]}


if __name__ == "__main__":
    Lab.main(measure, probe)
