"""How long is the longest streak in a hundred tosses of a fair coin?"""

import random
from itertools import groupby
from statistics import mean
from typing import Any

from shelf import Lab

TOSSES = 100
GAMES = 2000

# The tosses are seeded, so only the rounding of a mean can differ between machines.
PRECISION = {"mean_streak": 1e-6, "share_with_five": 1e-6}

FINDINGS = "Over {games:,d} games, the longest streak averaged {mean_streak:.1f} tosses."


def longest_streak() -> int:
    tosses = [random.random() < 0.5 for _ in range(TOSSES)]
    return max(len(list(streak)) for _, streak in groupby(tosses))


def measure(lab: Lab) -> dict[str, Any]:
    streaks = [longest_streak() for _ in range(GAMES)]
    with_five = sum(streak >= 5 for streak in streaks)
    return {
        "tosses": TOSSES,
        "games": GAMES,
        "mean_streak": mean(streaks),
        "games_with_five": with_five,
        "share_with_five": with_five / GAMES,
    }


if __name__ == "__main__":
    Lab.main(measure)
