"""The failures that the runner tells apart. Anything else is a bug, and shows its traceback."""

import difflib
from collections.abc import Collection, Iterable


class UsageError(Exception):
    """Bad input or configuration. The message is one sentence with cause and fix; exit status 2."""


class InfrastructureError(Exception):
    """A server or sandbox failed. The problem is neither right nor wrong, and is retried on resume."""


class BudgetExceededError(Exception):
    """The problem's token budget is spent. The runner keeps the best attempt so far."""


class CapReachedError(Exception):
    """The command has spent its cap. The problem is left unfinished, and its replies are kept for the resume."""


class ContextOverflowError(Exception):
    """The prompt leaves no room for a reply in the model's context."""


class FilteredError(Exception):
    """A provider's content filter refused the prompt, and would again. The sample is finished, with this reason."""


class BugError(Exception):
    """The traceback of a bug in another process."""


def require_known(what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, list(known)[:10_000], n=1)
            listed = ", ".join(sorted(known) if len(known) <= 30 else [*list(known)[:3], "and the like"])
            raise UsageError(
                f"Unknown {what} {name!r}; " + (f"did you mean {close[0]}?" if close else f"use {listed}.")
            )
