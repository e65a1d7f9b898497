"""Whatever the picture does, the result is whole and agrees with itself."""

import pytest

from benchmarks.composing import ffmpeg, localized
from models.model import shipped_model
from tests.needs import ROOT

PICTURES = {
    "a frame every two seconds": "fps=0.5",
    "two frames a second": "fps=2",
    "sixteen pixels": "scale=16:16",
    "a thin strip": "scale=2000:8",
    "a tall strip": "scale=8:1200",
    "a strobe": "fps=60,negate=enable='lt(mod(n,37),2)'",
    "a cut at the last frame": "negate=enable='gte(t,7.95)'",
    "a picture that ends early": "trim=end=1.5",
    "black": "drawbox=t=fill",
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_result_is_consistent(name, tmp_path):
    clip = tmp_path / "odd.mp4"
    ffmpeg("-i", ROOT / "examples/conversation.mp4", "-vf", f"{PICTURES[name]},setsar=1", "-preset", "ultrafast", clip)
    for model in "default", "paper":
        for search in "auto", "frame":
            result = localized(clip, shipped_model(model), search)
            ids = {speaker.id for speaker in result.speakers}
            assert len(result.windows) == 10
            assert ids == {track.speaker for track in result.tracks} == {s.speaker for s in result.segments} - {None}
            assert all(0 <= segment.start < segment.end <= result.video.duration for segment in result.segments)
            for window in result.windows:
                assert (window.speaker in ids) == (window.state == "speech")
                assert 0 <= window.confidence <= 1
                assert window.x is None or (0 <= window.x < result.video.width and 0 <= window.y < result.video.height)
