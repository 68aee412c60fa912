"""The kinds of sandbox. They run the same worker and differ only in how they start it."""

from .apptainer import ApptainerLauncher
from .auto import AutoLauncher
from .docker import DockerLauncher
from .namespace import NamespaceLauncher
from .unconfined import UnconfinedLauncher

__all__ = ["ApptainerLauncher", "AutoLauncher", "DockerLauncher", "NamespaceLauncher", "UnconfinedLauncher"]
