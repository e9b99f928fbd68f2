"""Language models made of counts, by hand: unsmoothed, add-alpha and Kneser-Ney."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import inf, log

START, END, UNKNOWN = "<s>", "</s>", "<UNK>"
History = tuple[str, ...]
Rule = Callable[[str, History], float]


class Ngrams:
    """Which token followed each history of `order - 1` tokens, and how often.

    A word seen fewer than `cutoff` times becomes UNKNOWN. START is never predicted, so it is
    not in the vocabulary.
    """

    def __init__(self, sentences: Sequence[Sequence[str]], order: int, cutoff: int = 1) -> None:
        if order < 1 or not sentences:
            raise ValueError("an n-gram model needs a sentence, and an order of at least 1")
        self.order = order
        words = Counter(word for sentence in sentences for word in sentence)
        self.vocabulary = {word for word, n in words.items() if n >= cutoff} | {END, UNKNOWN}
        followers: dict[History, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word, history in self.events(sentence):
                followers[history][word] += 1
        # Kneser-Ney's shorter histories count each longer n-gram once, however often it came.
        for length in range(order - 1, 0, -1):
            for history in [history for history in followers if len(history) == length]:
                shorter = followers[history[1:]]
                for word in followers[history]:
                    shorter[word] += 1
        self.followers = dict(followers)
        self.totals = {history: counts.total() for history, counts in followers.items()}

    def events(self, sentence: Sequence[str]) -> list[tuple[str, History]]:
        """Each token to be predicted, the end mark included, with its padded history."""
        known = [word if word in self.vocabulary else UNKNOWN for word in sentence]
        reach = self.order - 1
        padded = (*[START] * reach, *known, END)
        return [(padded[i], padded[i - reach : i]) for i in range(reach, len(padded))]

    def count(self, word: str, history: History) -> int:
        return self.followers[history][word] if history in self.followers else 0

    def unsmoothed(self, word: str, history: History) -> float:
        """The word's share of what followed the history; zero if the history was never seen."""
        return self.count(word, history) / self.totals.get(history, 1)

    def add_alpha(self, word: str, history: History, alpha: float) -> float:
        if alpha <= 0:
            raise ValueError(f"alpha must be above 0, not {alpha}")
        total = self.totals.get(history, 0) + alpha * len(self.vocabulary)
        return (self.count(word, history) + alpha) / total

    def kneser_ney(self, word: str, history: History, discount: float) -> float:
        """Take the discount off every count, and share it out as the shorter history would."""
        if not 0 < discount <= 1:
            raise ValueError(f"the discount must be above 0 and at most 1, not {discount}")
        if not history:
            return self.unsmoothed(word, history)
        shorter = self.kneser_ney(word, history[1:], discount)
        if history not in self.followers:
            return shorter
        kept = max(self.count(word, history) - discount, 0)
        freed = discount * len(self.followers[history])
        return (kept + freed * shorter) / self.totals[history]

    def losses(self, sentences: Iterable[Sequence[str]], rule: Rule) -> list[float]:
        """-ln p for every token in turn. It is infinite where the rule gives no chance."""
        chances = (rule(*event) for sentence in sentences for event in self.events(sentence))
        return [-log(p) if p else inf for p in chances]

    def generate(self, generator: random.Random, limit: int) -> list[str]:
        """Draw from the unsmoothed counts until the end mark, or until `limit` tokens."""
        words: list[str] = []
        history = (START,) * (self.order - 1)
        while len(words) < limit:
            counts = self.followers[history]
            [word] = generator.choices(list(counts), weights=list(counts.values()))
            if word == END:
                break
            words.append(word)
            history = (*history, word)[1:]
        return words
