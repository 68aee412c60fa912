"""The folders that the harness writes to, and how it writes there."""

import errno
import os
import sqlite3
import tempfile
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from .errors import UsageError


def cache_dir() -> Path:
    """For downloads and sandbox environments."""
    return platformdirs.user_cache_path("harness")


def response_cache_dir() -> Path:
    return Path(os.environ.get("HARNESS_CACHE") or cache_dir()).expanduser() / "responses"


def make_folder(folder: Path, fix: str) -> Path:
    """One that can be written to. A full disk is no mistake of the user's, and so is left to the caller."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        if is_disk_full(error):
            raise
        raise UsageError(f"Cannot write to {folder} ({error.strerror}); {fix}.") from None
    return folder


def replace_file(path: Path, lines: Iterable[str]) -> None:
    """Readers see the old file or the new one, never a mixture."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)  # in someone else's folder, it could be a link to any file
    try:
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
