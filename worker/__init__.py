"""Doing a job: decoding, the pipeline, exports, rendering, storage and the queue."""
