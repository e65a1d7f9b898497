"""Copies of a studio clip that look and sound like real footage: small, shaken, compressed, noisy, in a room."""

from dataclasses import replace

import cv2
import numpy as np

from models.arrays import Floats, Image, smooth
from models.faces import Face, crop
from models.sound import ROW_RATE, Sound

VIEW_IN_FACE_HEIGHTS = 2.6


class Degradation:
    """One random way to be worse. The same seed gives the same copy."""

    def __init__(self, seed: list[int]) -> None:
        self._random = random = np.random.default_rng(seed)
        self._face_height = float(np.exp(random.uniform(np.log(28), np.log(90))))
        self._contrast = random.uniform(0.5, 1.1)
        self._grain = random.uniform(0, 3)
        self._quality = int(random.uniform(50, 95))
        self._shake = random.uniform(0, 0.008)
        self._misplaced = random.normal(0, 0.025, 2)
        self._misjudged = float(np.exp(random.normal(0, 0.12)))
        self._drift, self._speed = np.zeros(2), np.zeros(2)

    def picture(self, frame: Image, face: Face) -> tuple[Image, Face]:
        """The next frame of the copy, which shows only the head, and the face in it as a detector might place it."""
        self._speed = 0.7 * self._speed + self._random.normal(0, self._shake, 2) - 0.05 * self._drift
        self._drift += self._speed
        side, pixel = round(VIEW_IN_FACE_HEIGHTS * self._face_height), face.height / self._face_height
        x, y = (face.mouth + self._drift * face.height).tolist()
        view = crop(frame, (x, y), pixel=pixel, size=(side, side))
        grain = self._random.standard_normal(view.shape, np.float32)
        noisy = cv2.addWeighted(view.astype(np.float32), self._contrast, grain, self._grain, 0, dtype=cv2.CV_8U)
        compressed = cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, self._quality])[1], 0)
        assert compressed is not None
        x, y = ((side - 1) / 2 + self._misplaced * self._face_height).tolist()
        return compressed, Face.around_mouth(x, y, eye_distance=face.eye_distance / pixel * self._misjudged)

    def sound(self, sound: Sound) -> Sound:
        """With a room's echo, and a murmur 5 to 25 dB under the voice."""
        random = self._random
        decay = np.exp(-np.arange(1, ROW_RATE // 2) / (random.uniform(0.02, 0.08) * ROW_RATE))
        echo = np.concatenate([[1], random.uniform(0, 0.6) * decay / decay.sum()])
        power: Floats = np.column_stack([np.convolve(band, echo)[: len(band)] for band in sound.power.T])
        level = np.average(power, axis=0, weights=sound.voice + 1e-6) * 10 ** -random.uniform(0.5, 2.5)
        murmur = np.exp(1.5 * smooth(random.standard_normal(power.shape), sigma=2))
        return replace(sound, power=(power + level * murmur).astype(np.float32))
