"""The public names: all that a method or benchmark imports, and `run`."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from .contracts import traces
from .contracts.method import Attempt, Context, Method
from .contracts.model import (
    Ability,
    Calling,
    Guidance,
    Message,
    Model,
    Purpose,
    Reply,
    Request,
    TokenChange,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
)
from .contracts.problems import (
    CODE_KINDS,
    AnswerFormat,
    Benchmark,
    Case,
    Catalog,
    Exemplar,
    Failure,
    FileExemplar,
    Kind,
    Problem,
    Solution,
    Status,
    Verdict,
    WordProblem,
)
from .contracts.sandbox import Environment, Guest, Limits, Outcome, Sandbox, Session
from .contracts.traits import Traits
from .digests import derive_seed, digest, digest_path
from .errors import BudgetExceededError, ContextOverflowError, FilteredError, InfrastructureError, UsageError
from .paths import cache_dir, replace_file
from .prompts import Prompts

__all__ = [
    "CODE_KINDS",
    "Ability",
    "AnswerFormat",
    "Attempt",
    "Benchmark",
    "BudgetExceededError",
    "Calling",
    "Case",
    "Catalog",
    "Context",
    "ContextOverflowError",
    "Environment",
    "Exemplar",
    "Failure",
    "FileExemplar",
    "FilteredError",
    "Guest",
    "Guidance",
    "InfrastructureError",
    "Kind",
    "Limits",
    "Message",
    "Method",
    "Model",
    "Outcome",
    "Problem",
    "Prompts",
    "Purpose",
    "Reply",
    "Request",
    "Sandbox",
    "Session",
    "Solution",
    "Status",
    "TokenChange",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Traits",
    "Usage",
    "UsageError",
    "Verdict",
    "WordProblem",
    "cache_dir",
    "derive_seed",
    "digest",
    "digest_path",
    "replace_file",
    "run",
    "traces",
]


def run(*options: str | Mapping[str, Any], **named: Any) -> Any:
    """Runs what `python -m harness` would, and returns its `Results`. It also works inside an event loop.

        results = harness.run("model=server", {"model.url": url}, method=["cot", MyMethod()], bench="gsm8k", limit=50)

    Options are written as on the command line, or given by name. `method` and `bench` may be objects.
    A list of methods, benchmarks, models or seeds is a sweep. Bad input raises `UsageError`.
    """
    # By name, since every method imports this module, and its code would then count as theirs.
    return import_module("harness.cli.notebook").run(options, named)


# A wheel holds methods/, benchmarks/, conf/ and sandbox/ inside this package; a checkout has them beside it.
if not (Path(__file__).parent / "conf").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
