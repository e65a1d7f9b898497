"""Opening the pretrained networks that listen to the sound."""

import os
from pathlib import Path
from typing import Any

Network = Any
"""An ONNX Runtime session. Threads may share one."""


def open_network(file: Path) -> Network:
    # Unless told so before it is imported, ONNX Runtime reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
