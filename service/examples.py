"""Example replies for the OpenAPI document."""

from typing import Any

QUEUED_JOB: dict[str, Any] = {
    "id": "5f0c9a7e2b6d4c31a8e7f4d09b1c6e52",
    "kind": "localize",
    "status": "queued",
    "progress": 0.0,
    "created_at": "2027-01-02T09:30:00Z",
    "started_at": None,
    "finished_at": None,
    "clip_name": "meeting.mp4",
    "video_seconds": 2.0,
    "video_expired": False,
    "source_job": None,
    "options": {"kind": "localize", "model": "default", "search": "auto", "audio_track": None, "window": 2.0},
    "names": {},
    "error": None,
    "result": None,
}

SUCCEEDED_JOB: dict[str, Any] = QUEUED_JOB | {
    "status": "succeeded",
    "progress": 1.0,
    "started_at": "2027-01-02T09:30:00.020Z",
    "finished_at": "2027-01-02T09:30:00.180Z",
    "result": {
        "format_version": 1,
        "video": {"width": 1280, "height": 720, "duration": 2.0, "fps": 25.0},
        "model": "default",
        "search": "auto",
        "audio_tracks": [0],
        "av_offset": 0.12,
        "cuts": [],
        "speakers": [{"id": "S1", "name": None, "x": 431, "y": 236, "speaking_time": 1.52, "av_offset": 0.12}],
        "tracks": [{"speaker": "S1", "points": [{"time": 1.4, "x": 431, "y": 236, "face": [380, 130, 104, 140]}]}],
        "segments": [{"start": 0.32, "end": 1.84, "speaker": "S1", "x": 431, "y": 236, "confidence": 0.98}],
        "windows": [
            {
                "start": 0.0,
                "end": 2.0,
                "state": "speech",
                "speaker": "S1",
                "x": 428,
                "y": 240,
                "log_likelihood": 31.7,
                "confidence": 0.97,
            }
        ],
        "warnings": [],
    },
}
