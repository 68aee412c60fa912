"""What every launcher puts inside its sandbox: the worker, its variables and the environment's files."""

import shutil
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ..contracts.sandbox import Environment
from ..digests import digest, digest_path
from ..errors import UsageError

if TYPE_CHECKING:
    from sandbox.worker import frames as frames
else:
    from ..sandbox.worker import frames

SOURCE = Path(frames.__file__).resolve().parent.parent

_ONE_THREAD = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"),
    *("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"),
)


def requirements(environment: Environment) -> Path:
    known = {path.stem: path for path in (SOURCE / "requirements").glob("*.txt")}
    if environment.name not in known:
        raise UsageError(f"There is no sandbox environment {environment.name!r}; use {' or '.join(sorted(known))}.")
    return known[environment.name]


def worker_arguments(jail: str, preload: tuple[str, ...]) -> list[str]:
    """For Python, in a staged folder. `-S` keeps the interpreter's own site-packages off the path."""
    return ["-S", "-m", "worker", jail, *preload]


def variables(environment: Environment, *, staged: str, packages: str, scratch: str) -> dict[str, str]:
    data = f"{staged}/data"
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": scratch,
        "TMPDIR": scratch,
        "USER": "sandbox",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": packages,
        "MALLOC_ARENA_MAX": "1",
        "MPLBACKEND": "Agg",
        "SANDBOX_DATA": data,
        **dict.fromkeys(_ONE_THREAD, "1"),
        **{name: value.replace("$SANDBOX_DATA", data) for name, value in environment.variables},
    }


def stage(environment: Environment, folder: Path) -> None:
    """Fills the folder with `worker/` and `data/`, which any user can read."""
    shutil.copytree(SOURCE / "worker", folder / "worker", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "data").mkdir()
    for name, source in environment.files:
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise UsageError(f"The sandbox file {name!r} would lie outside $SANDBOX_DATA; give a relative name.")
        if not source.exists():
            raise UsageError(f"The sandbox needs {source}, which does not exist; check the data folder.")
        target = folder / "data" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o444)


def describe(environment: Environment, libraries: object) -> str:
    """The digest of all that programs find, given a description of the interpreter and libraries."""
    files = {name: digest_path(path) for name, path in environment.files}
    return digest([libraries, dict(environment.variables), files])
