"""Pretrained networks that come from a model hub, or from a file that the user names."""

import contextlib
import hashlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 5
RETRY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Download:
    variable: str
    """The environment variable that names a copy."""
    name: str
    url: str
    sha256: str

    @property
    def help(self) -> str:
        return f"download {self.url} and set {self.variable} to its path."

    def file(self, *, essential: bool) -> Path | None:
        """The user's copy, or else the cached one, fetched once. Unless essential, it is tried for once a day."""
        if chosen := os.environ.get(self.variable):
            return Path(chosen)
        cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lipspot" / self.name
        failed = cached.with_suffix(".unreachable")
        # A machine that reaches no hub should not wait for it at every start.
        failed_lately = failed.exists() and time.time() - failed.stat().st_mtime < RETRY_SECONDS
        if not cached.exists() and (essential or not failed_lately):
            self._fetch(cached, failed)
        return cached if cached.exists() else None

    def _fetch(self, target: Path, failed: Path) -> None:
        from http.client import HTTPException
        from urllib.request import urlopen

        with contextlib.suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(OSError, HTTPException), urlopen(self.url, timeout=TIMEOUT_SECONDS) as reply:
                weights = reply.read()
                if hashlib.sha256(weights).hexdigest() == self.sha256:
                    partial = target.with_suffix(f".{os.getpid()}")
                    partial.write_bytes(weights)
                    partial.replace(target)
            # Only now, or a worker that starts at the same time would go without.
            if not target.exists():
                failed.touch()
