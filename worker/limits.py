"""How much one request may ask for."""

from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

MIB = 2**20
GIB = 2**30


class Limits(BaseSettings):
    """Each is also an environment variable: `max_seconds` is LIPSPOT_MAX_SECONDS."""

    model_config = SettingsConfigDict(env_prefix="LIPSPOT_", env_ignore_empty=True, frozen=True, allow_inf_nan=False)

    max_upload_bytes: PositiveInt = Field(default=8 * GIB, description="One video, or all the files of one upload.")
    max_seconds: PositiveFloat = Field(default=6 * 3600, description="The length of one video.")
    max_pixels: PositiveInt = Field(default=8192 * 4320, description="Width times height of the picture.")
    max_audio_tracks: PositiveInt = Field(default=32, description="Sound tracks in one video.")
    max_training_clips: PositiveInt = Field(default=2000, description="Clips, or annotation files, in one training.")
    max_annotation_bytes: PositiveInt = Field(default=32 * MIB, description="One annotation file, unzipped.")
    max_model_bytes: PositiveInt = Field(default=16 * MIB, description="One model file.")
    decoder_timeout_seconds: PositiveFloat = Field(default=120, description="How long ffmpeg may make no progress.")
