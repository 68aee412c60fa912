"""Where the harness keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """For downloads and sandbox environments."""
    return platformdirs.user_cache_path("harness")


def response_cache_dir() -> Path:
    return Path(os.environ.get("HARNESS_CACHE") or cache_dir()).expanduser() / "responses"
