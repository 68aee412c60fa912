"""Picks the command, and turns each way of failing into a sentence and an exit status."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO, cast

from ..errors import BugError, InfrastructureError, UsageError
from ..paths import is_disk_full
from ..records.redaction import remember, remember_typed, scrubbed
from .usage import BAD_INPUT, BUG, COMMANDS, DONE, INCOMPLETE, help_text

_HARNESS = Path(__file__).parents[1]


class _Outlet:
    """Hydra, the launchers and tracebacks all quote options, so secrets are taken out where text leaves."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with self._outliving_its_reader():
            return self._stream.write(scrubbed(text) if isinstance(text, str) else text)
        return len(text)

    def flush(self) -> None:
        with self._outliving_its_reader():
            self._stream.flush()

    @contextmanager
    def _outliving_its_reader(self) -> Iterator[None]:
        """After `| head`, a command still finishes its work and exits with the status that the work earned."""
        try:
            yield
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def main(arguments: list[str]) -> int:
    with keeping_secrets(arguments):
        status = _status_of(arguments)
        sys.stdout.flush()
        return status


@contextmanager
def keeping_secrets(arguments: list[str]) -> Iterator[None]:
    remember(dict(os.environ))
    for argument in arguments:
        remember_typed(argument)
    out, err = (cast(TextIO, _Outlet(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield


def _status_of(arguments: list[str]) -> int:
    try:
        return _dispatch(arguments)
    except UsageError as error:
        return _fail(str(error), BAD_INPUT)
    except InfrastructureError as error:
        return _fail(f"{error} The same command resumes the run.", INCOMPLETE)
    except KeyboardInterrupt:
        return _fail("Stopped. The same command resumes the run.", INCOMPLETE)
    except (Exception, SystemExit) as error:
        place = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if isinstance(error, SystemExit) and (place.name == "argparse.py" or "hydra" in place.parts):
            return BAD_INPUT if error.code else DONE  # they have said why
        if is_disk_full(error):
            return _fail("The disk is full; free some space, and the same command resumes the run.", INCOMPLETE)
        if isinstance(error, OSError) and error.filename and _is_about_our_folders(error):
            return _fail(f"Cannot use {error.filename} ({error.strerror}); check that folder.", BAD_INPUT)
        # Neither Python's own status 1, which CI would take for a regression, nor 3, which a scheduler would retry.
        trace = str(error) if isinstance(error, BugError) else traceback.format_exc()
        return _fail(f"{trace}This is a bug in the code above. Finished samples are kept for when it is mended.", BUG)


def _dispatch(arguments: list[str]) -> int:
    if not arguments or {"-h", "--help", "help"} & set(arguments):
        print(help_text(next((argument for argument in arguments if argument in COMMANDS), None)))
        return DONE
    name = arguments[0]
    if name in COMMANDS:
        return int(getattr(import_module(f".{COMMANDS[name].module}", __package__), name)(arguments[1:]))
    if name.isalpha():
        raise UsageError(f"Unknown command {name!r}; use {', '.join(COMMANDS)}, or options such as method=coc.")
    from .commands import run

    return run(arguments)


def _is_about_our_folders(error: OSError) -> bool:
    """A file that a method or benchmark cannot open is a bug of theirs."""
    files = (Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__))
    innermost = [file for file in files if file.is_relative_to(_HARNESS)][-1]
    return innermost.relative_to(_HARNESS).parts[0] in ("records", "report", "sandboxes")


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
