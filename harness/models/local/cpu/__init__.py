"""Kernels for the CPU. Numba turns them into this processor's code on first use, and keeps that."""

import os

from ....paths import cache_dir

os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_dir() / "kernels"))  # read when Numba loads
