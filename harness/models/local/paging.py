"""Brings memory in while the libraries load, which keeps only one core busy.

A virtual machine may fetch each page from its host on first use, at up to two seconds a gigabyte. Pages that are freed
here are the next that the kernel hands out, to the weights and the cache.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import psutil

_MOST = 1 << 30
_AT_ONCE = 1 << 26


@contextmanager
def paging_in() -> Iterator[None]:
    ended = threading.Event()

    def touch() -> None:
        pages = np.empty(min(_MOST, psutil.virtual_memory().available // 8), np.uint8)
        for start in range(0, len(pages), _AT_ONCE):
            if not ended.is_set():
                pages[start : start + _AT_ONCE].fill(1)
        ended.wait()

    threading.Thread(target=touch).start()
    try:
        yield
    finally:
        ended.set()
