"""Getting the overlap detector: pyannote's segmentation network, in ONNX."""

import logging
from functools import cache

import numpy as np

from models.errors import LipspotError
from models.networks import Network, open_network
from models.overlap import LEAST_SAMPLES, hear_voices
from models.sound import STEP
from worker.downloads import Download

log = logging.getLogger(__name__)

WEIGHTS = Download(
    variable="LIPSPOT_OVERLAP_MODEL",
    name="pyannote-segmentation-3.onnx",
    url="https://huggingface.co/onnx-community/pyannote-segmentation-3.0/resolve/"
    "733a93b6473d019a773298e08cefa686894b1854/onnx/model_quantized.onnx",
    sha256="93a3eb106923c9b76a7d8af07ac337dd24c2d0dcd20f1b6c55f21133e944d658",
)


@cache
def overlap_detector() -> Network | None:
    """The process's detector, or None on a machine that can't get it."""
    file = WEIGHTS.file(essential=False)
    if file is None:
        log.warning(
            "Only lips can tell when two people speak at once, as there is no overlap detector: %s", WEIGHTS.help
        )
        return None
    try:
        network = open_network(file)
        hear_voices(network, np.zeros(LEAST_SAMPLES, np.float32), step=STEP)
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise LipspotError("no_overlap_model", f"The overlap model can't be read: {WEIGHTS.help}") from error
    return network
