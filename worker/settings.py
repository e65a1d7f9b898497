"""Where the service keeps things, and for how long. `worker.limits` has the limits on input."""

from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    """Each is also an environment variable: `data_dir` is `LIPSPOT_DATA_DIR`."""

    model_config = SettingsConfigDict(env_prefix="LIPSPOT_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(
        default=Path("lipspot-data"),
        description="Holds files in transit, and the database and the storage unless their URLs are set.",
    )
    database_url: SecretStr | None = Field(default=None, description="`postgresql://user:password@host/name`.")
    storage_url: SecretStr | None = Field(default=None, description="`s3://bucket/prefix` or `file:///folder`.")
    api_key: SecretStr | None = Field(default=None, description="The bearer token. Needed off loopback.")
    keep_video_days: float = Field(
        default=7, gt=0, allow_inf_nan=False, description="How long uploaded and rendered videos outlive their job."
    )
    max_queued_jobs: int = Field(default=500, ge=1, description="With this many waiting, new jobs get 429.")
    worker_timeout_seconds: float = Field(
        default=15, ge=3, allow_inf_nan=False, description="A worker that is silent for this long loses its job."
    )
