"""Ties each number in a Jupyter Book to the run that measured it."""

# Commands start without what a running lab needs. Python before 3.15 ignores this.
__lazy_modules__ = ["shelf.recording.lab", "shelf.recording.live"]

from typing import Any

from shelf.errors import DownloadFailed, ShelfError, Unavailable
from shelf.recording.lab import Lab
from shelf.recording.live import assert_recorded, recorded

__all__ = [
    "DownloadFailed",
    "Lab",
    "ShelfError",
    "Unavailable",
    "assert_recorded",
    "recorded",
    "setup",
]


def setup(app: Any) -> dict[str, Any]:
    """Sphinx's entry point. The import is late so that labs and commands do not load Sphinx."""
    from shelf.render.extension import register

    return register(app)
