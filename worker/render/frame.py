"""A picture as decoders and encoders hold it: BT.709 luma, and chroma at half the size.

Cropping and drawing in this form saves two conversions of every frame.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats
from worker.render.options import Crop

Color = tuple[int, int, int]
"""Red, green, blue."""

BLACK = (16, 128, 128)
SUBPIXEL_BITS = 4


class Frame:
    def __init__(self, width: int, height: int, pixels: NDArray[np.uint8] | None = None) -> None:
        self.width, self.height = width, height
        self.bytes = np.empty(width * height * 3 // 2, np.uint8) if pixels is None else pixels
        luma, chroma = np.split(self.bytes, [width * height])
        self.planes = [luma.reshape(height, width), *chroma.reshape(2, height // 2, width // 2)]

    def show(self, source: "Frame", crop: Crop) -> "Frame":
        """Become that part of `source`, between bars if it has another shape."""
        scale = min(self.width / crop.width, self.height / crop.height)
        # A bar of a pixel or two is only the rounding of the crop's sides.
        bar_x, bar_y = (
            2 * int(spare / 4) for spare in (self.width - scale * crop.width, self.height - scale * crop.height)
        )
        width, height = min(crop.width, source.width), min(crop.height, source.height)
        x, y = min(crop.x, source.width - width), min(crop.y, source.height - height)
        for plane, whole, black, step in zip(self.planes, source.planes, BLACK, (1, 2, 2), strict=True):
            if bar_x or bar_y:
                plane.fill(black)
            part = whole[y // step :, x // step :][: max(height // step, 1), : max(width // step, 1)]
            inside = plane[bar_y // step : (self.height - bar_y) // step, bar_x // step : (self.width - bar_x) // step]
            inside[:] = _resized(part, inside.shape)
        return self

    def stroke(self, lines: Sequence[Floats], color: Color, thickness: int, *, closed: bool = False) -> None:
        """Draw lines through (n, 2) points."""
        points = [_fixed_point(line) for line in lines]
        for plane, value, halvings in zip(self.planes, _yuv(color), (0, 1, 1), strict=True):
            cv2.polylines(
                plane, points, closed, (value,), max(thickness >> halvings, 1), cv2.LINE_AA, SUBPIXEL_BITS + halvings
            )

    def fill(self, outline: Floats, color: Color) -> None:
        """Fill a convex outline."""
        for plane, value, halvings in zip(self.planes, _yuv(color), (0, 1, 1), strict=True):
            cv2.fillConvexPoly(plane, _fixed_point(outline), (value,), cv2.LINE_AA, SUBPIXEL_BITS + halvings)

    def stamp(self, coverage: Floats, x: int, y: int, color: Color) -> None:
        """Lay down the brightness of `color` where `coverage` is 1, as for text. `x` and `y` are not negative."""
        under = self.planes[0][y:, x:][: coverage.shape[0], : coverage.shape[1]]
        under[:] = under + coverage[: under.shape[0], : under.shape[1]] * (float(_yuv(color)[0]) - under)


def _resized(plane: cv2.typing.MatLike, shape: tuple[int, ...]) -> cv2.typing.MatLike:
    if plane.shape == shape:
        return plane
    while plane.shape[0] >= 2 * shape[0] and plane.shape[1] >= 2 * shape[1]:  # or fine detail would shimmer
        plane = cv2.pyrDown(plane)
    return cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _fixed_point(points: Floats) -> cv2.typing.MatLike:
    return np.array(np.rint(points * 2**SUBPIXEL_BITS), np.int32)


def _yuv(color: Color) -> tuple[int, int, int]:
    red, green, blue = (channel / 255 for channel in color)
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return round(16 + 219 * luma), round(128 + 224 * (blue - luma) / 1.8556), round(128 + 224 * (red - luma) / 1.5748)
