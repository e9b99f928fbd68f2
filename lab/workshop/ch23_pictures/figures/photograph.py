"""A photograph inside a figure, kept as a JPEG. Matplotlib would embed a far larger PNG."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.image import AxesImage
from PIL import Image

ROOT = Path(__file__).parents[4]  # A result names its files from the project's root.


class _Jpeg(AxesImage):
    def __init__(self, axes: Any, file: Path) -> None:
        super().__init__(axes)
        self.jpeg = base64.b64encode(file.read_bytes()).decode()
        with Image.open(file) as image:
            self.set_data(np.asarray(image))

    def draw(self, renderer: Any) -> None:
        if not hasattr(renderer, "writer"):  # Only the SVG renderer has one.
            super().draw(renderer)
            return
        box = self.axes.bbox
        place = {
            "x": box.x0,
            "y": renderer.height - box.y1,
            "width": box.width,
            "height": box.height,
        }
        attributes = {name: f"{value:.2f}" for name, value in place.items()}
        attributes["xlink:href"] = f"data:image/jpeg;base64,{self.jpeg}"
        renderer.writer.element("image", attrib=attributes)


def show_photograph(axes: Any, thumbnail: dict[str, str]) -> None:
    """Fill the axes with a thumbnail, and print its credit underneath."""
    image = axes.add_image(_Jpeg(axes, ROOT / thumbnail["file"]))
    image.set_extent(image.get_extent())
    axes.set(xticks=[], yticks=[], aspect="equal", frame_on=False)
    axes.set_xlabel(f"{thumbnail['author']},\n{thumbnail['licence']}", fontsize=6.5, labelpad=2)
