"""Signed links to one job's videos, for a <video> element, which can't send the API key."""

import hmac
import re
import time

from worker.jobs.job import ID_PATTERN

LINKABLE_PATH = re.compile(rf"/jobs/({ID_PATTERN})/(?:video|result)")


def sign(key: str, job_id: str, expires_at: int) -> str:
    signature = hmac.new(key.encode(), f"link:{job_id}:{expires_at}".encode(), "sha256").hexdigest()
    return f"{expires_at}.{signature}"


def opens(key: str, path: str, token: str) -> bool:
    """Whether `token` is unexpired, and was signed for the job that `path` names."""
    target = LINKABLE_PATH.fullmatch(path)
    parts = re.fullmatch(r"([0-9]{1,12})\.[0-9a-f]{64}", token)
    if not target or not parts:
        return False
    expires_at = int(parts[1])
    return time.time() < expires_at and hmac.compare_digest(token, sign(key, target[1], expires_at))
