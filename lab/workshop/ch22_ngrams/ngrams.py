"""How well can counting alone predict the next word of a novel, or of a tweet?

We count trigrams, find that held-out text holds some we never saw, and repair that in two ways.
Each repair's one setting is chosen on validation text. All share one vocabulary for each corpus.
"""

import random
from collections.abc import Callable
from functools import partial
from math import exp, isinf
from statistics import fmean
from typing import Any

from lab.kit.datasets import gutenberg, tweets
from lab.kit.training.held_out import loss_gap, split_distinct
from lab.kit.training.ngrams import UNKNOWN, Ngrams
from lab.kit.training.word_splitting import LINK, USER, prose_sentences, tweet_tokens
from shelf import Lab

BOOK = "austen-sense"
ORDERS, CUTOFF = (1, 2, 3, 4, 5), 2
ALPHAS = (1.0, 0.1, 0.01, 0.003, 0.001, 0.0003, 0.0001)
DISCOUNTS = (0.5, 0.7, 0.8, 0.9, 0.95, 1.0)
DRAWS, SHOWN, LENGTHS = 500, 3, range(8, 26)
AGREEMENT = ("the letter from her mother", "the letters from her mother")

# Counts are exact, and only the last bits of a logarithm can differ between machines.
PRECISION = {"corpora": 1e-6, "agreement": 1e-9, "example": 1e-9, "probe": 1e-6}
FINDINGS = """
Of the test trigrams, {corpora.prose.unseen:.0%} in the novel and {corpora.tweets.unseen:.0%} in \
the tweets were never seen.
The novel's perplexity is {corpora.prose.test.add_one:.0f} with add-one, and \
{corpora.prose.test.kneser_ney:.0f} with Kneser-Ney.
The tweets' is {corpora.tweets.test.add_one:.0f} with add-one, and \
{corpora.tweets.test.kneser_ney:.0f} with Kneser-Ney.
"""

Sentences = list[tuple[str, ...]]


def perplexity(losses: list[float]) -> float:
    return exp(fmean(losses))


def smoothed(model: Ngrams, rule: Callable, setting: float, texts: Sentences) -> list[float]:
    return model.losses(texts, lambda word, history: rule(word, history, setting))


def tune(model: Ngrams, rule: Callable, settings: tuple[float, ...], texts: Sentences) -> Any:
    tried = [
        {"setting": setting, "perplexity": perplexity(smoothed(model, rule, setting, texts))}
        for setting in settings
    ]
    return min(tried, key=lambda row: row["perplexity"]) | {"tried": tried}


def samples(model: Ngrams, training: Sentences, printable: set[str]) -> dict[str, Any]:
    """The first few draws of a readable length that use only printable words."""
    generator, seen = random.Random(0), set(training)
    drawn = [tuple(model.generate(generator, limit=100)) for _ in range(DRAWS)]
    fit = [words for words in drawn if len(words) in LENGTHS and printable.issuperset(words)]
    shown = [{"text": " ".join(words), "copied": words in seen} for words in fit[:SHOWN]]
    return {"drawn": DRAWS, "printable": len(fit), "shown": shown}


def study(texts: Sentences, printable: set[str]) -> dict[str, Any]:
    training, validation, test = split_distinct(texts, seed=0)
    models = {order: Ngrams(training, order, CUTOFF) for order in ORDERS}
    orders = {
        order: tune(model, model.kneser_ney, DISCOUNTS, validation)
        | {"unseen": fmean(map(isinf, model.losses(validation, model.unsmoothed)))}
        for order, model in models.items()
    }
    model = models[3]
    alpha = tune(model, model.add_alpha, ALPHAS, validation)
    unsmoothed = model.losses(test, model.unsmoothed)
    losses = {
        "unigram": models[1].losses(test, models[1].unsmoothed),
        "add_one": smoothed(model, model.add_alpha, 1, test),
        "add_alpha": smoothed(model, model.add_alpha, alpha["setting"], test),
        "kneser_ney": smoothed(model, model.kneser_ney, orders[3]["setting"], test),
    }
    words = [word for text in test for word, _ in model.events(text)]
    return {
        "texts": {"training": len(training), "validation": len(validation), "test": len(test)},
        "training_tokens": sum(map(len, training)),
        "vocabulary": len(model.vocabulary),
        "unknown_share": words.count(UNKNOWN) / len(words),
        "training_perplexity": perplexity(model.losses(training, model.unsmoothed)),
        "unseen": fmean(map(isinf, unsmoothed)),
        "is_infinite": isinf(perplexity(unsmoothed)),
        "alpha": alpha,
        "orders": [{"order": order} | row for order, row in orders.items()],
        "test": {name: perplexity(values) for name, values in losses.items()},
        "gaps": {
            name: loss_gap(values, losses["kneser_ney"], test) for name, values in losses.items()
        },
        "samples": samples(model, training, printable),
    }


def close_up(prose: Sentences, discount: float) -> dict[str, Any]:
    """The counts behind one prediction, and two sentences that a trigram cannot tell apart."""
    model = Ngrams(split_distinct(prose, seed=0)[0], 3, CUTOFF)
    chance = partial(model.kneser_ney, discount=discount)
    history = ("her", "mother")
    ends = {text: model.events(text.split())[-1][1] for text in AGREEMENT}
    return {
        "example": {
            "total": model.totals[history],
            "followers": len(model.followers[history]),
            "words": {
                word: {
                    "count": model.count(word, history),
                    "add_one": model.add_alpha(word, history, 1),
                    "shorter": chance(word, history[1:]),
                    "kneser_ney": chance(word, history),
                }
                for word in ("was", "said", "smiled")
            },
        },
        "agreement": {
            text: {verb: chance(verb, end) for verb in ("was", "were")}
            for text, end in ends.items()
        },
    }


def read_prose() -> Sentences:
    return [text for block in gutenberg.paragraphs(BOOK) for text in prose_sentences(block)]


def measure(lab: Lab) -> dict[str, Any]:
    prose = read_prose()
    posts = [tweet_tokens(tweet) for section in tweets.SECTIONS for tweet in tweets.load(section)]
    # Tweets hold names and abuse, so we print a draw only if the novel has every word of it.
    printable = {word for text in prose for word in text} | {USER, LINK, UNKNOWN}
    corpora = {"prose": study(prose, printable), "tweets": study(posts, printable)}
    return {"corpora": corpora} | close_up(prose, corpora["prose"]["orders"][2]["setting"])


def probe(lab: Lab) -> dict[str, Any]:
    training, validation, _ = split_distinct(read_prose()[:500], seed=0)
    model = Ngrams(training, 3, CUTOFF)
    rules: list[Callable] = [model.add_alpha, model.kneser_ney]
    return {"perplexities": [perplexity(smoothed(model, rule, 0.5, validation)) for rule in rules]}


if __name__ == "__main__":
    Lab.main(measure, probe)
