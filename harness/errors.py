"""The failures that the runner tells apart. Anything else is a bug, and shows its traceback."""


class UsageError(Exception):
    """Bad input or configuration. The message is one sentence with cause and fix; exit status 2."""


class InfrastructureError(Exception):
    """A server or sandbox failed. The problem is neither right nor wrong, and is retried on resume."""


class BudgetExceededError(Exception):
    """The problem's token budget is spent. The runner keeps the best attempt so far."""


class ContextOverflowError(Exception):
    """The prompt leaves no room for a reply in the model's context."""


class FilteredError(Exception):
    """A provider's content filter refused the prompt, and would again. The sample is finished, with this reason."""


class BugError(Exception):
    """The traceback of a bug in another process."""
