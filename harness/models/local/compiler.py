"""Builds the C kernels that lie beside this file."""

import ctypes
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

_FLAGS = ["-O3", "-march=native", "-ffp-contract=fast", "-fno-strict-aliasing", "-fopenmp", "-shared", "-fPIC"]


@cache
def compiled(name: str, **constants: int) -> ctypes.CDLL | None:
    """For this processor, in under a second. None without a C compiler that has OpenMP."""
    defines = [f"-D{constant}={value}" for constant, value in constants.items()]
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name(name), Path(folder) / "kernel.so"
        try:
            command = [os.environ.get("CC", "gcc"), *_FLAGS, *defines, str(source), "-o", str(library)]
            subprocess.run(command, check=True, capture_output=True)
            return ctypes.CDLL(str(library))
        except (OSError, subprocess.CalledProcessError):
            return None
