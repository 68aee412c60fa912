"""The tool: it answers every call, however wrong, with words that the model can act on."""

import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from harness import Context, Limits, Problem, Prompts, Session, Tool, ToolCall, traces

from .. import repl
from ..repl.cells import without_addresses

PROMPTS = Prompts(Path(__file__).with_name("prompts.yaml"))
NAME = "python"
MOST_CALLS = 8  # in one message
_PARAMETERS = {
    "type": "object",
    "properties": {"code": {"type": "string", "description": "The Python code to run."}},
    "required": ["code"],
}


@dataclass
class Python:
    """One problem's interpreter, started at its first call."""

    problem: Problem
    context: Context
    seconds: float
    characters: int
    _session: Session | None = None
    _closing: AsyncExitStack = field(default_factory=AsyncExitStack)

    @property
    def tool(self) -> Tool:
        return Tool(NAME, PROMPTS.render("description", seconds=self.seconds), _PARAMETERS)

    async def answer(self, call: ToolCall, position: int, is_cut_off: bool) -> traces.ToolUse:
        code, why = _code_of(call)
        if position >= MOST_CALLS:
            refusal = PROMPTS.render("too_many", most=MOST_CALLS)
        elif call.name not in (NAME, ""):
            refusal = PROMPTS.render("unknown", name=call.name[:80])
        elif why:
            refusal = PROMPTS.render("cut_off" if is_cut_off else "malformed", why=why)
        else:
            output, error = await self._run(code)
            result = _within("\n".join(filter(None, [output, error])), self.characters) or PROMPTS.render("silent")
            return {"name": call.name, "code": code, "result": result, "status": "failed" if error else "ran"}
        return {"name": call.name, "code": code or call.arguments, "result": refusal, "status": "refused"}

    async def aclose(self) -> None:
        self._session = None
        await self._closing.aclose()

    async def _run(self, code: str) -> tuple[str, str]:
        if self._session is None:
            preload = self.problem.preload or tuple(name for name in ("numpy", "sympy") if name in code)
            opening = self.context.sandbox.session(repl.PLAIN, limits=Limits(self.seconds), preload=preload)
            self._session = await self._closing.enter_async_context(opening)
        outcome = await self._session.call("run", code, self.characters // 4)
        error = str(outcome.value or outcome.error)
        if outcome.status in ("timeout", "died"):
            await self.aclose()
            error = PROMPTS.render("lost", outcome=outcome, seconds=self.seconds)
        return without_addresses((outcome.stdout + outcome.stderr).rstrip()), without_addresses(error)


def _code_of(call: ToolCall) -> tuple[str, str]:
    """The code, or else what is wrong with the call."""
    try:
        arguments = json.loads(call.arguments, strict=False)
    except json.JSONDecodeError as error:
        ends_early = 0 < len(call.arguments.rstrip()) <= error.pos
        return "", f"it is not valid JSON ({'a closing brace is missing at its end' if ends_early else error.msg})"
    except (ValueError, RecursionError):
        return "", "it is not valid JSON (nested too deeply, or with too long a number)"
    if not call.name:
        return "", "it names no tool"
    code = arguments.get("code") if isinstance(arguments, dict) else None
    return (code.encode(errors="replace").decode(), "") if isinstance(code, str) else ("", "it holds no code")


def _within(text: str, characters: int) -> str:
    """The start and the end, since an error or a final result comes last."""
    if len(text) <= characters:
        return text
    gap = "\n[... output left out ...]\n"
    half = max(0, characters - len(gap)) // 2
    return text[:half] + gap + text[len(text) - half :]
