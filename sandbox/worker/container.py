"""Checks that Apptainer made the container that was asked for: a site's settings can silently overrule an option."""

import os
import sys
from pathlib import Path, PurePath

from . import linux

SCRATCH = "/dev/shm"
# Apptainer makes these for each container, and an ordinary user then owns them.
_MADE = ("/dev", "/etc/hostname", "/etc/hosts", "/etc/resolv.conf")


def seal(places: list[str], image: dict[str, int]) -> None:
    """Exits with the cause, unless only these places are shown and only the scratch folder can be written.

    `image` has the inode of each path in the image, which Apptainer mounts piece by piece where it has no overlay.
    """
    if os.getpid() != 1:
        sys.exit("it shares the host's processes")
    if os.getuid() == 0:
        sys.exit("it runs as root")
    if Path("/proc/net/route").read_text().splitlines()[1:]:
        sys.exit("it shares the host's network")
    mounts = linux.mounts()
    if mounts.get("/dev") != "tmpfs" or mounts.get(SCRATCH) != "tmpfs" or any(Path(SCRATCH).iterdir()):
        sys.exit("it has no /dev of its own")
    for point, kind in mounts.items():
        if point in _MADE and kind in ("tmpfs", "ramfs"):
            if os.access(point, os.W_OK):
                Path(point).chmod(0o555)  # for good, as a session cannot change modes
        elif point not in ("/proc", SCRATCH) and not Path(point).is_char_device():
            in_image = point == "/" or Path(point).stat().st_ino == image.get(point)
            if not in_image and not any(map(PurePath(point).is_relative_to, places)):
                sys.exit(f"it shows the host's {point}")
            if not os.statvfs(point).f_flag & os.ST_RDONLY:
                sys.exit(f"it can write to {point}")
