"""Picks the command, and turns each way of failing into a sentence and an exit status."""

import errno
import sqlite3
import sys
import traceback

from ..errors import InfrastructureError, UsageError
from .usage import BAD_INPUT, COMMANDS, DONE, INCOMPLETE, help_text


def main(arguments: list[str]) -> int:
    if not arguments or {"-h", "--help", "help"} & set(arguments):
        print(help_text())
        return DONE
    try:
        return _dispatch(arguments)
    except UsageError as error:
        return _fail(str(error), BAD_INPUT)
    except InfrastructureError as error:
        return _fail(f"{error} The same command resumes the run.", INCOMPLETE)
    except KeyboardInterrupt:
        return _fail("Stopped. The same command resumes the run.", INCOMPLETE)
    except Exception as error:
        if _is_disk_full(error):
            return _fail("The disk is full; free some space, and the same command resumes the run.", INCOMPLETE)
        if isinstance(error, PermissionError | NotADirectoryError | FileExistsError) and error.filename:
            return _fail(
                f"Cannot use {error.filename} ({error.strerror}); choose a folder you can write to.", BAD_INPUT
            )
        # Not Python's own status 1, which a CI job would take for a regression.
        traceback.print_exc()
        return INCOMPLETE


def _dispatch(arguments: list[str]) -> int:
    from . import commands

    if arguments[0] in COMMANDS:
        return commands.BY_NAME[arguments[0]](arguments[1:])
    if arguments[0].isalpha():
        raise UsageError(f"Unknown command {arguments[0]!r}; use {', '.join(COMMANDS)}, or options such as method=coc.")
    return commands.run(arguments)


def _is_disk_full(error: Exception) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
