"""`python -m worker JAIL [MODULE...]` speaks the protocol on standard input and output.

It splits in two before reading anything. The supervisor carries all data and enforces the limits. The warm
parent forks the sessions and sees no data, so no session can find another's in the memory it inherits.
"""

import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from .jails import JAILS
from .parent import WarmParent


def main(kind: str, *preload: str) -> None:
    del sys.path[0], sys.argv[1:]
    os.chdir(os.environ["TMPDIR"])
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]),) * 2)
    with suppress(OSError):  # when the machine runs out of memory, the harness should be the last to go
        Path("/proc/self/oom_score_adj").write_text("500")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # even under a harness that ignores it
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    jail = JAILS[kind]()
    requests, parents_requests = socket.socketpair()
    reports, parents_reports = os.pipe()
    parent = os.getpid()

    if os.fork() == 0:
        from .supervisor import Supervisor

        parents_requests.close()
        os.close(parents_reports)
        try:
            Supervisor(requests, reports, jail).run()
        finally:
            if os.getppid() == parent:
                os.kill(parent, signal.SIGTERM)  # it may be deep in an import
    else:
        requests.close()
        os.close(reports)
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        WarmParent(jail, parents_requests, parents_reports).run(preload)
    os._exit(0)


main(*sys.argv[1:])
