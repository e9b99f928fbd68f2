"""A photograph inside a figure, kept as a JPEG. Matplotlib would embed a far larger PNG."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.image import AxesImage
from PIL import Image


class _Jpeg(AxesImage):
    def __init__(self, axes: Any, jpeg: str) -> None:
        super().__init__(axes)
        self.jpeg = jpeg
        self.set_data(np.asarray(Image.open(io.BytesIO(base64.b64decode(jpeg)))))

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
    image = axes.add_image(_Jpeg(axes, thumbnail["jpeg"]))
    image.set_extent(image.get_extent())
    axes.set(xticks=[], yticks=[], aspect="equal", frame_on=False)
    axes.set_xlabel(f"{thumbnail['author']},\n{thumbnail['licence']}", fontsize=6.5, labelpad=2)
