"""Adds up what one sample used."""

from dataclasses import dataclass, field

from ..contracts.model import Calling, Message, Reply, Request
from ..records.schema import Latency, UsageRow
from ..records.usage import add_known, add_rows


@dataclass(eq=False, slots=True)
class _Line:
    """A node in the tree of all the lines that a sample's prompts began with."""

    before: "_Line | None"
    length: int
    after: dict[str, "_Line"] = field(default_factory=dict)
    charged: bool = False

    def extend(self, text: str) -> "_Line":
        node = self
        for line in text.splitlines(keepends=True):
            if line not in node.after:
                node.after[line] = _Line(node, len(line))
            node = node.after[line]
        return node

    def charge(self) -> int:
        """The characters from the start to here that were not charged before."""
        node: _Line | None = self
        characters = 0
        while node and not node.charged:
            node.charged = True
            characters += node.length
            node = node.before
        return characters


@dataclass(frozen=True)
class ModelEntry:
    row: UsageRow
    queued: float
    reused: bool
    notes: tuple[str, ...]
    prompts: tuple[_Line, ...]
    prompt_length: int
    replies: tuple[_Line, ...]


@dataclass(frozen=True)
class ExecutionEntry:
    seconds: float
    queued: float


Entry = ModelEntry | ExecutionEntry


class Ledger:
    """A prompt is charged for the share of its text after the leading lines that the sample has seen before.

    Going by text makes the charge the same on every back end and in a replay, whatever a cache did.
    """

    def __init__(self) -> None:
        self._start = _Line(None, 0)
        self._rows: dict[tuple[str, str], UsageRow] = {}
        self._reused_seconds = self._sandbox_seconds = self._queued_seconds = 0.0
        self.charged: int | None = 0
        self.attempts = self.executions = self.reused_calls = 0
        self.has_sampled = False
        self.notes: set[str] = set()
        self.discarded: list[str] = []

    def entry_for(self, request: Request, reply: Reply, scope: str, queued: float) -> ModelEntry:
        self.has_sampled |= request.temperature > 0
        guidance = request.guidance
        conversations = [request.messages] if not guidance or guidance.gamma != 1 else []
        conversations += [guidance.messages] if guidance and guidance.gamma != 0 else []
        offered = "".join(f"{tool.offered}\n" for tool in request.tools)
        said = _said(Calling.of(reply))
        texts = [offered + _transcript(messages) for messages in conversations]
        asked = [self._start.extend(text) for text in texts]
        return ModelEntry(
            _row_of(reply, request.purpose, scope),
            queued,
            reply.reused,
            reply.notes,
            prompts=tuple(node.extend(request.prefill) for node in asked),
            prompt_length=sum(len(text) + len(request.prefill) for text in texts),
            replies=tuple(node.extend(text) for node in asked for text in (said, said + "\n")),
        )

    def add(self, entry: Entry) -> None:
        self._queued_seconds += entry.queued
        if isinstance(entry, ExecutionEntry):
            self.executions += 1
            self._sandbox_seconds += entry.seconds
            return
        row = entry.row
        key = row.purpose, row.scope
        self._rows[key] = add_rows([self._rows[key], row], *key) if key in self._rows else row
        self.notes.update(entry.notes)
        self.reused_calls += entry.reused
        self._reused_seconds += row.seconds * entry.reused
        new_share = sum(node.charge() for node in entry.prompts) / entry.prompt_length
        for node in entry.replies:
            node.charge()
        new_prompt = None if row.prompt is None else round(row.prompt * new_share)
        self.charged = add_known([self.charged, new_prompt, row.generated])

    @property
    def usage(self) -> tuple[UsageRow, ...]:
        return tuple(self._rows.values())

    def latency(self, elapsed: float) -> Latency:
        model = sum(row.seconds for row in self.usage)
        return Latency(elapsed + self._reused_seconds, model, self._sandbox_seconds, self._queued_seconds)


def _row_of(reply: Reply, purpose: str, scope: str) -> UsageRow:
    usage = reply.usage
    thoughts = None if usage.reasoning is None and not reply.thought else int(reply.thought)
    tokens = usage.prompt, usage.cached, usage.generated
    return UsageRow(
        purpose, scope, 1, *tokens, usage.cost, reply.seconds, usage.reasoning, thoughts, int(reply.thought_ran_out)
    )


def _transcript(messages: tuple[Message, ...]) -> str:
    return "".join(f"{message.role}\n{_said(message)}\n" for message in messages) + "assistant\n"


def _said(message: Message) -> str:
    calls = message.tool_calls if isinstance(message, Calling) else ()
    return message.content + "".join(f"\n{call.name} {call.arguments}" for call in calls)
