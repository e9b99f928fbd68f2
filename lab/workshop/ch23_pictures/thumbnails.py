"""Which photographs does the book show, and who took them?

The book is built without its data sets, so this keeps a small copy of each, with its credit.
"""

import io
from typing import Any

from lab.kit.datasets import photographs
from lab.kit.datasets.photographs import Photograph
from shelf import Lab

LONG_SIDE = {"scene": 320, "reference": 120, "query": 120, "spare": 160}
QUALITY = 60
KEPT = ("use", "category", "author", "licence", "source")

FINDINGS = """
Each photograph that the book shows is in a file of its own, such as {dog.file}.
That one is by {dog.author} ({dog.licence}).
"""


def reduced(photo: Photograph) -> bytes:
    image, file = photo.open(), io.BytesIO()
    image.thumbnail((LONG_SIDE[photo.use], LONG_SIDE[photo.use]))
    image.save(file, "JPEG", quality=QUALITY, optimize=True)
    return file.getvalue()


def measure(lab: Lab) -> dict[str, Any]:
    photos = photographs.load(lab.input("photographs.csv"))
    failures = lab.result("picture_marks")["search"]["encoder"]["spare_failures"]
    return {
        name: {field: getattr(photo, field) for field in KEPT}
        | {"file": lab.attach(f"{name}.jpg", reduced(photo))}
        for name, photo in photos.items()
        if photo.use != "spare" or name in failures
    }


if __name__ == "__main__":
    Lab.main(measure)
