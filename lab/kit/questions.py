"""A multiple-choice question, whichever bank it came from."""

from dataclasses import dataclass
from string import ascii_uppercase

LETTERS = ascii_uppercase


@dataclass(frozen=True)
class Question:
    """`answer` is the index of the right option: 0 for A, 1 for B, and so on."""

    id: str
    text: str
    options: tuple[str, ...]
    answer: int
    topic: str = ""

    def __post_init__(self) -> None:
        count = len(self.options)
        if not 2 <= count <= len(LETTERS):
            raise ValueError(f"question {self.id} needs 2 to {len(LETTERS)} options, not {count}")
        if not all(self.options):
            raise ValueError(f"question {self.id} has an empty option")
        if not 0 <= self.answer < count:
            raise ValueError(f"question {self.id} has {count} options but answer {self.answer}")
