"""Where Podman's Docker-compatible socket needs something else than Docker's."""

from typing import Any

# It adds these to a read-only container, open to all, and may put the host's secrets in /run.
FILE_SYSTEMS = {"/run": "notmpcopyup,mode=700", "/var/tmp": "ro", "/links/session": "notmpcopyup,mode=755"}
# It would pass on the host's, which can hold passwords.
VARIABLES = {case(f"{kind}_proxy"): "" for kind in ("http", "https", "ftp", "no") for case in (str.lower, str.upper)}


def is_podman(version: dict[str, Any]) -> bool:
    return any("Podman" in part["Name"] for part in version.get("Components") or ())
