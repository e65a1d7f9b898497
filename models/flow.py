"""Optical flow by damped Lucas-Kanade. Without texture it goes to zero, where other methods invent motion."""

from collections.abc import Callable

import cv2
import numpy as np

from models.arrays import Floats, Image

DAMPING = 1e-5
"""The squared gradient, in log luma a pixel, of a surface too plain to show motion."""
DENOISING_SIGMA = 1.0

# Logarithms make a dim face and a bright one give the same gradients.
_LOG_LUMA = np.log(np.arange(256, dtype=np.float32) + 8)


def denoised(image: Image) -> Floats:
    """Blurred log luma."""
    blurred: Floats = cv2.GaussianBlur(cv2.LUT(image, _LOG_LUMA), (5, 5), DENOISING_SIGMA)
    return blurred


def gradient(image: Floats, *, down: bool) -> Floats:
    return cv2.Sobel(image, -1, int(not down), int(down), ksize=1, scale=0.5)


def flow(before: Floats, after: Floats, *, pool: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Motion to the right and down, in pixels, of each region that `pool` averages a denoised image over."""
    between = cv2.addWeighted(before, 0.5, after, 0.5, 0)
    along_x, along_y = gradient(between, down=False), gradient(between, down=True)
    change = after - before
    xx, yy = pool(along_x * along_x) + DAMPING, pool(along_y * along_y) + DAMPING
    xy, xt, yt = pool(along_x * along_y), pool(along_x * change), pool(along_y * change)
    determinant = xx * yy - xy * xy
    return (xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant
