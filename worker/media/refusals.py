"""Why a video is turned down: each cause has its own code, and a sentence with the cure."""

from models.errors import LipspotError
from worker.limits import Limits


def unreadable(cause: str) -> LipspotError:
    return LipspotError("unreadable_file", f"The file cannot be read: {cause}.")


def empty() -> LipspotError:
    return LipspotError("empty_file", "The file is empty. Check that it was saved or copied whole.")


def not_video() -> LipspotError:
    return LipspotError("not_video", "The file is not a video in a known format, such as MP4, MOV, MKV, WebM or AVI.")


def truncated() -> LipspotError:
    return LipspotError(
        "truncated",
        "The video is cut short: its index or its first frames are missing. "
        "Copy it again, or repair it with the program that recorded it.",
    )


def no_picture() -> LipspotError:
    return LipspotError("no_video", "The file has no moving picture. Use a video that shows the speakers.")


def no_sound() -> LipspotError:
    return LipspotError("no_audio", "The video has no sound track. Use a copy with sound: lips are matched to it.")


def undecodable(what: str) -> LipspotError:
    return LipspotError(
        "undecodable",
        f"The {what} cannot be decoded: it is damaged, encrypted or in an unknown codec. "
        "Export the video again, as H.264 with AAC for example.",
    )


def too_large(limits: Limits) -> LipspotError:
    return LipspotError(
        "too_large",
        f"The file is over the limit of {limits.max_upload_bytes:,} bytes. "
        "Compress it, or raise LIPSPOT_MAX_UPLOAD_BYTES.",
    )


def too_long(limits: Limits) -> LipspotError:
    return LipspotError(
        "too_long",
        f"The video is longer than the limit of {limits.max_seconds:g} seconds. "
        "Split it, or raise LIPSPOT_MAX_SECONDS.",
    )


def too_many_pixels(limits: Limits) -> LipspotError:
    return LipspotError(
        "too_many_pixels",
        f"The picture is over the limit of {limits.max_pixels:,} pixels. Scale it down, or raise LIPSPOT_MAX_PIXELS.",
    )


def too_many_tracks(limits: Limits) -> LipspotError:
    return LipspotError(
        "too_many_tracks",
        f"The video has more than {limits.max_audio_tracks} sound tracks. "
        "Remove some, or raise LIPSPOT_MAX_AUDIO_TRACKS.",
    )


def decoder_timeout(limits: Limits) -> LipspotError:
    return LipspotError(
        "decoder_timeout",
        f"ffmpeg made no progress on the video for {limits.decoder_timeout_seconds:g} seconds and was stopped. "
        "Export the video again, or raise LIPSPOT_DECODER_TIMEOUT_SECONDS.",
    )
