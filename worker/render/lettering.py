"""Text in the font that OpenCV carries, which has Latin, Cyrillic, Hebrew and Arabic letters."""

import unicodedata

import cv2
import numpy as np

from models.arrays import Floats

LONGEST_TEXT = 28
WEIGHT = 500


def lettering(text: str, size: int) -> Floats:
    """How much of each pixel of a label the text covers, with margins."""
    text = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
    sheet = np.zeros((round(1.5 * size), 2 * size * (len(text) + 2)), np.uint8)
    origin = (sheet.shape[1] // 2, round(1.1 * size))  # room for scripts that run either way
    cv2.putText(sheet, text, origin, (255,), cv2.FontFace("sans"), size, WEIGHT)
    left, _, width, _ = cv2.boundingRect(sheet)
    return np.pad(sheet[:, left : left + width], [(0, 0), (round(0.6 * size),) * 2]) / np.float32(255)


def legible(text: str) -> str:
    """The text without what the font would draw as question marks. A letter loses its accents first."""
    unknown = lettering("?", 12)

    def drawn(letter: str) -> str:
        forms = (letter, unicodedata.normalize("NFD", letter)[0])
        return next((form for form in forms if form == "?" or not np.array_equal(lettering(form, 12), unknown)), "")

    return "".join(map(drawn, text)).strip()
