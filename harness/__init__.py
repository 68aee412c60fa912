"""The public names: all that a method or benchmark imports."""

from pathlib import Path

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
    "traces",
]

# A wheel holds methods/, benchmarks/, conf/ and sandbox/ inside this package; a checkout has them beside it.
if not (Path(__file__).parent / "conf").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
