"""A drawn head with a jaw and lips that move.

Lengths are in face heights, from the middle of the shut mouth, with y downwards. Colours are BGR.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import ArrayLike

from examples.synthetic.speech import Floats

Color = tuple[int, int, int]

EYE_DISTANCE = 0.35
EYE_LEVEL = -0.37
MOUTH_HALF_WIDTH = 0.14
JAW_DROP = 0.085
LEFT, TOP, RIGHT, BOTTOM = -0.6, -1.05, 0.6, 0.55
SUBPIXEL_BITS = 4


class Look(NamedTuple):
    skin: Color
    hair: Color
    lips: Color
    shirt: Color
    long_hair: bool


LOOKS = [
    Look(skin=(158, 186, 232), hair=(38, 50, 76), lips=(112, 120, 190), shirt=(140, 96, 48), long_hair=False),
    Look(skin=(116, 152, 204), hair=(34, 30, 40), lips=(80, 80, 164), shirt=(74, 92, 200), long_hair=True),
    Look(skin=(90, 120, 168), hair=(26, 26, 30), lips=(66, 74, 128), shirt=(96, 132, 64), long_hair=False),
    Look(skin=(176, 200, 240), hair=(44, 76, 136), lips=(116, 112, 204), shirt=(132, 84, 112), long_hair=True),
]


def shade(color: Color, factor: float) -> Color:
    blue, green, red = (min(round(channel * factor), 255) for channel in color)
    return blue, green, red


def oval(x: float, y: float, half_width: float, half_height: float, *, taper: float = 0) -> Floats:
    """An ellipse's outline. With `taper` it narrows downwards, as towards a chin."""
    angle = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    narrowing = 1 - taper * np.maximum(np.sin(angle), 0) ** 2
    return np.stack([x + half_width * np.cos(angle) * narrowing, y + half_height * np.sin(angle)], axis=1)


def lens(x: float, y: float, half_width: float, top: float, bottom: float) -> Floats:
    """The outline of an eye or a lip: two arcs between two corners, whose middles are `top` and `bottom` lower."""
    along = np.linspace(-1, 1, 17)
    bulge = (1 - along**2) ** 0.8
    xs = x + half_width * along
    return np.stack([np.r_[xs, xs[::-1]], y + np.r_[top * bulge, bottom * bulge]], axis=1)


def fill(image: MatLike, pixels: ArrayLike, color: Sequence[int]) -> None:
    outline = np.round(np.asarray(pixels) * 2**SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(image, [outline], color, cv2.LINE_AA, SUBPIXEL_BITS)


class Head:
    """Draws at twice the size that is shown, for smooth edges. Pictures are BGRA with premultiplied alpha."""

    def __init__(self, look: Look, face_height: float, random: np.random.Generator) -> None:
        self._look = look
        self._scale = 2 * face_height
        width, height = (2 * round(extent * face_height) for extent in (RIGHT - LEFT, BOTTOM - TOP))
        self._columns, self._rows = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
        self._x, self._y = self._columns / self._scale + LEFT, self._rows / self._scale + TOP
        self._still: MatLike = np.zeros((height, width, 4), np.uint8)
        self._draw_skin(random)
        self._draw_eyes_and_nose()
        self._draw_fringe()
        below_lips = np.clip(self._y / (0.02 + 1.5 * self._x**2) + 0.3, 0, 1) * np.clip((0.5 - self._y) / 0.15, 0, 1)
        self._jaw = (below_lips * np.exp(-((self._x / 0.3) ** 4)) * JAW_DROP * self._scale).astype(np.float32)

    def picture(self, opening: float, spread: float) -> MatLike:
        """The head at the size that is shown, with the shut mouth at (-LEFT, -TOP) face heights."""
        image = cv2.remap(self._still, self._columns, self._rows - np.float32(opening) * self._jaw, cv2.INTER_LINEAR)
        half_width = MOUTH_HALF_WIDTH * (1 + 0.14 * spread - 0.06 * opening)
        corners = 0.25 * JAW_DROP * opening - 0.008
        top, bottom = 0.004 - 0.45 * JAW_DROP * opening, 0.012 + 0.75 * JAW_DROP * opening
        self._fill(image, lens(0, corners, half_width, top - 0.03, bottom + 0.04), self._look.lips)
        self._fill(image, lens(0, corners, half_width, top - 0.03, top), shade(self._look.lips, 0.85))
        self._fill(image, lens(0, corners, half_width * 0.95, top, bottom), (34, 30, 64))
        if opening > 0.1:
            teeth = lens(0, corners + 0.6 * top, half_width * 0.6, 0.4 * top, 0.4 * top + 0.02 * opening)
            self._fill(image, teeth, (196, 204, 212))
        return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    def _draw_skin(self, random: np.random.Generator) -> None:
        look = self._look
        if look.long_hair:
            self._paint(oval(0, -0.24, 0.52, 0.7), shade(look.hair, 0.85))
        self._paint(oval(0, -0.52, 0.43, 0.42), look.hair)
        self._paint(oval(0, 0.16, 0.2, 0.33), shade(look.skin, 0.82))
        for side in (-1, 1):
            self._paint(oval(side * 0.375, -0.29, 0.05, 0.1), shade(look.skin, 0.86))
        self._paint(oval(0, -0.3, 0.375, 0.54, taper=0.1), look.skin)

        light = 1.04 - 0.2 * (self._x / 0.4) ** 2 - 0.08 * self._x + 0.08 * self._glow(0, -0.24, 0.03, 0.12)
        light -= 0.25 * self._glow(0, -0.125, 0.07, 0.025) + 0.16 * self._glow(0, 0.085, 0.09, 0.022)
        for side in (-1, 1):
            light -= 0.26 * self._glow(side * 0.16, EYE_LEVEL - 0.015, 0.11, 0.06)
            light -= 0.13 * self._glow(side * 0.068, -0.21, 0.026, 0.09)
            light -= 0.09 * self._glow(side * 0.16, -0.06, 0.03, 0.07)
            light += 0.07 * self._glow(side * 0.21, -0.21, 0.09, 0.07)
        # Optical flow sees motion only where there is texture.
        grain = cv2.GaussianBlur(random.normal(size=light.shape), (0, 0), 0.011 * self._scale)
        light *= 1 + 0.013 * grain / grain.std()
        self._still[..., :3] = np.clip(self._still[..., :3] * light[..., None], 0, 255)

    def _draw_eyes_and_nose(self) -> None:
        for side in (-1, 1):
            x = side * EYE_DISTANCE / 2
            self._paint(lens(x, EYE_LEVEL, 0.08, -0.042, 0.024), (36, 38, 52))
            self._paint(lens(x, EYE_LEVEL + 0.002, 0.066, -0.028, 0.022), (214, 220, 226))
            self._paint(oval(x, EYE_LEVEL - 0.004, 0.029, 0.029), (40, 54, 72))
            self._paint(oval(x, EYE_LEVEL - 0.004, 0.014, 0.014), (14, 14, 16))
            self._paint(oval(x - 0.01, EYE_LEVEL - 0.013, 0.004, 0.004), (240, 240, 240))
            self._paint(lens(x * 1.04, EYE_LEVEL - 0.085, 0.1, -0.036, -0.012), self._look.hair)
            self._paint(oval(side * 0.042, -0.135, 0.02, 0.009), shade(self._look.skin, 0.45))

    def _draw_fringe(self) -> None:
        for x, y, half_width, tilt in ((-0.13, -0.71, 0.27, -0.6), (0.21, -0.7, 0.19, 0.9)):
            lock = lens(x, y, half_width, -0.13, 0.07)
            lock[:, 1] += tilt * (lock[:, 0] - x)
            self._paint(lock, self._look.hair)

    def _glow(self, x: float, y: float, half_width: float, half_height: float) -> Floats:
        return np.asarray(np.exp(-(((self._x - x) / half_width) ** 2) - ((self._y - y) / half_height) ** 2))

    def _paint(self, outline: Floats, color: Color) -> None:
        self._fill(self._still, outline, color)

    def _fill(self, image: MatLike, outline: Floats, color: Color) -> None:
        fill(image, (outline - (LEFT, TOP)) * self._scale, (*color, 255))
