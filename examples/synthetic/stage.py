"""The room, and people put into it."""

import cv2
import numpy as np
from cv2.typing import MatLike

from examples.synthetic.face import LEFT, TOP, Look, fill, oval, shade


def empty_room(width: int, height: int, random: np.random.Generator) -> MatLike:
    down = np.linspace(0, 1, height)[:, None, None]
    wall = (1 - down) * np.array([222, 214, 200]) + down * np.array([184, 170, 150])
    room = np.repeat(wall, width, axis=1).astype(np.uint8)
    for x, y, radius, light in random.uniform((0, 0, 0.04, 0.95), (width, height, 0.13, 1.07), (18, 4)):
        fill(room, oval(x, y, radius * height, radius * height), (wall[int(y), 0] * light).tolist())
    return cv2.GaussianBlur(room, (0, 0), height / 120)


def draw_body(frame: MatLike, look: Look, mouth: tuple[float, float], face_height: float) -> None:
    fill(frame, oval(0, 1.5, 0.88, 1.15) * face_height + mouth, look.shirt)
    fill(frame, oval(0, 0.42, 0.25, 0.13) * face_height + mouth, shade(look.shirt, 0.75))


def draw_head(frame: MatLike, head: MatLike, mouth: tuple[float, float], face_height: float) -> None:
    """Lay the head's picture over the frame, to a fraction of a pixel so that slow motion is smooth."""
    x, y = mouth[0] + LEFT * face_height, mouth[1] + TOP * face_height
    left, top = max(int(x), 0), max(int(y), 0)
    behind = frame[top : top + head.shape[0], left : left + head.shape[1]]
    if behind.size:
        moved = cv2.warpAffine(head, np.array([[1, 0, x - left], [0, 1, y - top]]), behind.shape[1::-1])
        showing = cv2.multiply(behind, cv2.cvtColor(255 - moved[..., 3], cv2.COLOR_GRAY2BGR), scale=1 / 255)
        behind[:] = cv2.add(showing, cv2.cvtColor(moved, cv2.COLOR_BGRA2BGR))


def draw_label(frame: MatLike) -> None:
    size = frame.shape[0] / 360
    origin = (round(12 * size), round(24 * size))
    cv2.putText(frame, "synthetic", origin, cv2.FONT_HERSHEY_SIMPLEX, 0.55 * size, (96, 80, 64), 1, cv2.LINE_AA)
