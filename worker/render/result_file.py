"""A result that a user saved, and whether it goes with the clip that they give with it."""

import json
import math
from pathlib import Path

from pydantic import ValidationError

from models.errors import LipspotError
from models.result import Localization
from worker.limits import Limits
from worker.media.decode import SAMPLE_RATE, read_frames, read_sound
from worker.media.probe import Media

SAME_LENGTH_SECONDS = 0.25
LARGEST_FILE_BYTES = 2**28


def read_result(path: Path) -> Localization:
    """Read what `lipspot localize` printed, or a finished job as the service gave it."""
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise _bad_result(path, "it is far too large")
        saved = json.loads(path.read_bytes())
        result = Localization.model_validate(saved.get("result", saved) if isinstance(saved, dict) else saved)
    except OSError as error:
        raise LipspotError("unreadable_file", f"{path.name} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise _bad_result(path, f"{'.'.join(map(str, first['loc'])) or 'result'}: {first['msg']}") from None
    except json.JSONDecodeError as error:
        raise _bad_result(path, f"it is not JSON at line {error.lineno}, column {error.colno}") from None
    except (ValueError, RecursionError):
        raise _bad_result(path, "it is not JSON") from None
    return result


def check_belongs(result: Localization, media: Media, *, limits: Limits) -> None:
    """Refuse a result whose picture size, frame rate, sound tracks or length are not the clip's."""
    video = result.video
    if (video.width, video.height) != (media.width, media.height):
        difference = f"a picture of {video.width}x{video.height}, and the clip's is {media.width}x{media.height}"
    elif not math.isclose(video.fps, media.fps, rel_tol=1e-3):
        difference = f"{video.fps:g} frames a second, and the clip has {media.fps:g}"
    elif not result.audio_tracks or not set(result.audio_tracks) <= set(media.audio_tracks):
        difference = f"the sound tracks {result.audio_tracks}, and the clip has {list(media.audio_tracks)}"
    elif not _is_near(seconds := _length(media, result, limits), video.duration):
        difference = f"{video.duration:.1f} seconds, and the clip lasts {seconds:.1f}"
    else:
        return
    raise LipspotError(
        "wrong_clip", f"The result is of another clip: it has {difference}. Run `lipspot localize` on this clip."
    )


def _length(media: Media, result: Localization, limits: Limits) -> float:
    """A damaged file's header can be wrong, so the clip is measured before a result is refused for its length."""
    if media.duration and _is_near(media.duration, result.video.duration):
        return media.duration
    frames = sum(1 for _ in read_frames(media, size=(16, 16), rate=media.fps, limits=limits, warnings=[]))
    samples = sum(map(len, read_sound(media, result.audio_tracks, limits=limits, warnings=[])))
    return max(frames / media.fps, samples / SAMPLE_RATE)


def _is_near(seconds: float, other: float) -> bool:
    return other > 0 and abs(seconds - other) <= SAME_LENGTH_SECONDS


def _bad_result(path: Path, cause: str) -> LipspotError:
    return LipspotError("bad_result", f"{path.name} is not a result ({cause}). Make one with `lipspot localize`.")
