"""Where labs keep what they train. Git ignores the folder."""

from pathlib import Path

from lab.kit.roster import PROJECT


def scratch_file(name: str) -> Path:
    folder = PROJECT.lab / "scratch"
    folder.mkdir(exist_ok=True)
    return folder / name
