"""Getting a face detector: YuNet from its file through OpenCV, or from its authors' `yuface` package."""

import contextlib
import hashlib
import importlib.util
import os
import threading
import time
import warnings
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from models.arrays import Image
from models.errors import LipspotError
from models.faces import Detector, Face

FILE_NAME = "face_detection_yunet_2023mar.onnx"
URL = f"https://huggingface.co/opencv/face_detection_yunet/resolve/3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/{FILE_NAME}"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
FETCH_TIMEOUT_SECONDS = 5
FETCH_RETRY_SECONDS = 24 * 3600
LOWEST_SCORE = 0.4


def face_model_file() -> Path | None:
    """`LIPSPOT_FACE_MODEL` if set, else the cached file, fetched once. None if only `yuface` is to be had."""
    if chosen := os.environ.get("LIPSPOT_FACE_MODEL"):
        return Path(chosen)
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lipspot" / FILE_NAME
    has_yuface = importlib.util.find_spec("yuface") is not None
    failed = cached.with_suffix(".unreachable")
    # A machine that reaches no hub should not wait for it at every start.
    failed_lately = failed.exists() and time.time() - failed.stat().st_mtime < FETCH_RETRY_SECONDS
    if not cached.exists() and not (has_yuface and failed_lately):
        _fetch(cached, failed)
    if cached.exists():
        return cached
    if has_yuface:
        return None
    raise LipspotError(
        "no_face_model", f"There is no face detector: download {URL} and set LIPSPOT_FACE_MODEL to its path."
    )


def _fetch(target: Path, failed: Path) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    with contextlib.suppress(OSError, HTTPException):
        target.parent.mkdir(parents=True, exist_ok=True)
        failed.touch()
        with urlopen(URL, timeout=FETCH_TIMEOUT_SECONDS) as reply:
            weights = reply.read()
        if hashlib.sha256(weights).hexdigest() == SHA256:
            partial = target.with_suffix(f".{os.getpid()}")
            partial.write_bytes(weights)
            partial.replace(target)
            failed.unlink()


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
        detail = f"The face model can't be read: set LIPSPOT_FACE_MODEL to the path of {FILE_NAME}, from {URL}."
        raise LipspotError("no_face_model", detail) from error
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
