"""Works through samples concurrently, stores each as it finishes, and shows progress."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable

from tqdm import tqdm

from ..errors import CapReachedError
from ..records.schema import Sample

Work = Callable[[], Awaitable[Sample]]
FAULTS_IN_A_ROW = 32  # by then the server or sandbox is down, and the rest can wait for the resume


class Pool:
    def __init__(
        self,
        store: Callable[[Sample], None],
        concurrency: int,
        most_faults: float = FAULTS_IN_A_ROW,
        spent: Callable[[], str] = str,
    ) -> None:
        self._spent = spent
        self._store = store
        self._concurrency = concurrency
        self._most_faults = most_faults
        self.finished = 0

    async def run(self, label: str, work: Iterable[Work], count: int, earlier: Iterable[bool] = ()) -> None:
        """`earlier` holds the verdicts that the running accuracy starts from."""
        verdicts = list(earlier)
        graded, correct, faults = len(verdicts), sum(verdicts), 0
        waiting = iter(work)

        def progress() -> str:
            spent = self._spent()
            return ", ".join(
                filter(None, [f"accuracy {correct / graded:.1%}" if graded else "", spent and f"spent {spent}"])
            )

        async def keep_working() -> None:
            nonlocal graded, correct, faults
            while faults < self._most_faults and (make := next(waiting, None)):
                try:
                    sample = await make()
                except CapReachedError:
                    bar.set_postfix_str(progress(), refresh=False)
                    return
                self._store(sample)
                faults = faults + 1 if sample.correct is None else 0
                if sample.correct is not None:
                    self.finished += 1
                    graded, correct = graded + 1, correct + sample.correct
                    bar.set_postfix_str(progress(), refresh=False)
                bar.update()
                await asyncio.sleep(0)  # cached work never waits, and would otherwise shut out Ctrl-C

        with tqdm(
            desc=label,
            total=graded + count,
            initial=graded,
            unit="problem",
            postfix=progress(),
            mininterval=0.1 if sys.stderr.isatty() else 30,
            miniters=1,
            smoothing=0,  # batches finish in bursts, so only the overall rate predicts the time left
        ) as bar:
            workers = [asyncio.create_task(keep_working()) for _ in range(min(count, self._concurrency))]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.gather(*workers, return_exceptions=True)
