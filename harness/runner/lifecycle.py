"""A run folder's life during one command: claimed, begun, written to, and summarised however the command ends."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager

from ..records.account import Account
from ..records.reader import read_marks, read_run
from ..records.schema import Run
from ..records.writer import RunFolder, Writer


@asynccontextmanager
async def writing_to(folder: RunFolder, begun: Callable[[Run], Run]) -> AsyncIterator[tuple[Run, Writer]]:
    """Gives the run as it was before `begun` changed it, and a writer."""
    if not folder.try_claim():
        print(f"Another command is writing {folder.path}; waiting for it.", file=sys.stderr)
        while not folder.try_claim():
            await asyncio.sleep(0.2)
    with ExitStack() as exits:
        exits.callback(folder.release_claim)
        earlier = read_run(folder.path)
        folder.begin(lambda now: begun(now or earlier))
        exits.callback(summarise, folder)
        yield earlier, exits.enter_context(folder.writer())


def summarise(folder: RunFolder) -> None:
    if folder.update(lambda run: Account(run, read_marks(folder.path)).summarised()).complete:
        folder.release_claim()  # first, or two shards that end together would each leave it to the other
        folder.compact()
