"""A guest that runs source text, and ways to look for what it started."""

import asyncio
import textwrap
import uuid

import psutil

from harness import Guest

GUEST = Guest(
    (
        (
            "runner",
            "import os, sys, time, signal, subprocess\n"
            "from .variables import VARIABLES\n"
            "def run(host, source, *given):\n"
            "    VARIABLES.update(host=host, given=given, result=None)\n"
            "    VARIABLES.update(os=os, sys=sys, time=time, signal=signal, subprocess=subprocess)\n"
            "    exec(source, VARIABLES)\n"
            "    return VARIABLES['result']\n",
        ),
        ("variables", "VARIABLES = {}"),
    )
)


async def run(sandbox, source, *given, stdin="", **options):
    async with sandbox.session(GUEST, **options) as session:
        return await session.call("run", textwrap.dedent(source), *given, stdin=stdin)


async def value(sandbox, source, *given, **options):
    outcome = await run(sandbox, source, *given, **options)
    assert outcome.status == "returned", outcome
    return outcome.value


def new_mark():
    """An argument for `sleep` that no other process has."""
    return f"600.{uuid.uuid4().int % 10**12}"


def marked(mark):
    return [process for process in psutil.process_iter(["cmdline"]) if process.info["cmdline"] == ["sleep", mark]]


async def eventually(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.05)


def lineage(mark):
    """The marked process's ancestors within the worker, the nearest first."""
    ancestors = marked(mark)[0].parents()
    return [each for each in ancestors if {"worker", "worker.namespaces"} & set(each.cmdline())]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
