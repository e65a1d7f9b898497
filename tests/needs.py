"""What some tests need beyond a fresh clone."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOOTAGE = ROOT.parent / "shared" / "data"


def need(present, what):
    """Skip the test without `what`, except in CI, where every test must run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def footage(name):
    need(FOOTAGE.is_dir(), "real footage in ../shared/data")
    return FOOTAGE / name
