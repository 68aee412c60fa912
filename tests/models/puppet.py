"""A model that does what its prompt says, to be hosted in a child process."""

import asyncio
import os
import sys

from harness import ContextOverflowError, Message, Reply, Request, UsageError


def ask(command):
    return Request((Message("user", command),), max_tokens=1)


class Puppet:
    abilities = frozenset({"prefill"})

    def __init__(self, loads=True):
        self.identity = {"back end": "puppet"}
        self.loads = loads
        self.waiting = 0

    async def start(self):
        if not self.loads:
            raise UsageError("No such model.")
        return {"pid": str(os.getpid())}

    async def generate(self, request):
        match command := request.messages[0].content:
            case "wait":
                self.waiting += 1
                try:
                    await asyncio.Event().wait()
                finally:
                    self.waiting -= 1
            case "count":
                await asyncio.sleep(0.01)
                return Reply(str(self.waiting))
            case "modules":
                return Reply(" ".join(sys.modules))
            case "overflow":
                raise ContextOverflowError("Too long.")
            case "bug":
                raise KeyError("oops")
            case "die":
                os._exit(7)
        return Reply(command)

    async def close(self):
        pass
