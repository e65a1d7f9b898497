"""Getting a face detector: YuNet from its file through OpenCV, or from its authors' `yuface` package."""

import importlib.util
import threading
import warnings
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from models.arrays import Image
from models.errors import LipspotError
from models.faces import Detector, Face
from worker.downloads import Download

WEIGHTS = Download(
    variable="LIPSPOT_FACE_MODEL",
    name="face_detection_yunet_2023mar.onnx",
    url="https://huggingface.co/opencv/face_detection_yunet/resolve/"
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx",
    sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
LOWEST_SCORE = 0.4


def face_model_file() -> Path | None:
    """None if only `yuface` is to be had."""
    has_yuface = importlib.util.find_spec("yuface") is not None
    file = WEIGHTS.file(essential=not has_yuface)
    if not (file or has_yuface):
        raise LipspotError("no_face_model", f"There is no face detector: {WEIGHTS.help}")
    return file


@cache
def face_detector() -> Detector:
    """The process's detector. Threads may share it."""
    file = face_model_file()
    return _opencv_detector(file) if file else _yuface_detector()


def _opencv_detector(file: Path) -> Detector:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    try:
        network = cv2.FaceDetectorYN.create(str(file), "", (32, 32), LOWEST_SCORE)
    except cv2.error as error:
        raise LipspotError("no_face_model", f"The face model can't be read: {WEIGHTS.help}") from error
    lock = threading.Lock()

    def detect(image: Image) -> list[Face]:
        with lock:
            network.setInputSize((image.shape[1], image.shape[0]))
            _, rows = network.detect(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
        return [] if rows is None else [Face.from_yunet(row) for row in rows if row[3] > 1]

    return detect


def _yuface_detector() -> Detector:
    import yuface
    from threadpoolctl import ThreadpoolController

    warnings.filterwarnings("ignore", module="yuface")
    pools = ThreadpoolController().select(user_api="openmp")
    lock = threading.Lock()

    def detect(image: Image) -> list[Face]:
        with lock, pools.limit(limits=1):
            scores, boxes, marks = yuface.detect(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), conf=LOWEST_SCORE)
        # It rounds down to whole pixels.
        rows = np.column_stack([boxes + 0.5, marks + 0.5, scores / 100])
        return [Face.from_yunet(row) for row in rows if row[3] > 1]

    return detect
