"""Freely licensed photographs, as the GCompris project resized and packaged them."""

import csv
import hashlib
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from lab.kit.data import DataSet, download, local_copy

FILES = "https://sources.debian.org/data/main/g/gcompris-qt/3.1-2/src/activities"
PHOTOGRAPHS = DataSet(
    name="Photographs",
    source="https://sources.debian.org/src/gcompris-qt/3.1-2/src/activities/",
    licence="Public domain, CC0 or CC BY 2.0, as listed in photographs.csv",
    credit="The photographers named in photographs.csv; collected by GCompris",
)


@dataclass(frozen=True)
class Photograph:
    name: str
    use: str  # A scene to describe, or a reference, query or spare for the search.
    category: str
    file: str  # Its place in a local copy.
    upstream: str  # Its place in GCompris.
    sha256: str
    author: str
    licence: str
    source: str

    def open(self) -> Image.Image:
        path = local_copy(f"photos/{self.file}") or download(
            f"{FILES}/{self.upstream}", self.sha256
        )
        if hashlib.sha256(path.read_bytes()).hexdigest() != self.sha256:
            raise ValueError(f"{path}: this is not the photograph listed as {self.name}")
        return Image.open(path).convert("RGB")


def load(manifest: Path) -> dict[str, Photograph]:
    """The manifest's photographs by name. None may be listed twice, under any name."""
    photographs: dict[str, Photograph] = {}
    with manifest.open(encoding="utf-8", newline="") as lines:
        for number, row in enumerate(csv.DictReader(lines), start=2):
            new = Photograph(**row)
            for old in photographs.values():
                if new.name == old.name or new.sha256 == old.sha256:
                    raise ValueError(f"{manifest}, line {number}: {new.name} repeats {old.name}")
            photographs[new.name] = new
    PHOTOGRAPHS.note("subset", [photograph.sha256 for photograph in photographs.values()])
    return photographs
