"""Models that are given by their weights, and which weights a name stands for. Importing this loads nothing heavy."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ..contracts.model import Ability, Preview, Reply, Request
from ..digests import digest_path
from ..errors import UsageError
from .child_process import Hosted, HostedModel
from .template import Chat, Template, load_template, takes_tools
from .thinking import ThinkingOptions


def checkpoint_identity(name: str, revision: str | None = None) -> dict[str, str | None]:
    """A Hub model by its name, and a folder by its content."""
    folder = Path(name).expanduser()
    return {"weights": digest_path(folder)} if folder.is_dir() else {"name": name, "revision": revision}


def hub_revision(name: str, revision: str | None, *, loaded: bool) -> dict[str, str]:
    """The commit that was just loaded, or that loading would take now. What is wrong with a name is left to loading."""
    from huggingface_hub import hf_hub_download

    if Path(name).expanduser().is_dir():
        return {}
    try:
        config = hf_hub_download(name, "config.json", revision=revision, local_files_only=loaded)
    except (OSError, ValueError):
        return {"revision": "unknown"}
    return {"revision": Path(config).parent.name}


@dataclass(eq=False)
class CheckpointModel(ThinkingOptions):
    """A back end that loads the weights itself, in a child process."""

    name: str
    revision: str | None = None
    chat: Chat = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"

    abilities = frozenset[Ability]({"prefill", "guidance", "tools"})

    def _engine(self) -> Hosted:
        raise NotImplementedError

    @cached_property
    def _hosted(self) -> HostedModel:
        return HostedModel(self._engine())

    @property
    def _checkpoint(self) -> dict[str, Any]:
        settings = {"chat": self.chat, **self.thinking_identity, "dtype": self.dtype}
        return checkpoint_identity(self.name, self.revision) | settings

    def template(self, tokenizer: Any, context: int, ends: int | list[int] | None) -> Template:
        """`ends` is the generation config's `eos_token_id`."""
        end_ids = [ends] if isinstance(ends, int) else ends or []
        return Template(tokenizer, context, chat=self.chat, heal=True, end_ids=end_ids, **self.thinking_identity)

    def lacks(self, ability: Ability) -> bool:
        with suppress(UsageError):  # what is wrong with a name is left to loading
            return ability == "tools" and not takes_tools(self.name, self.revision, self.chat)
        return False

    def preview(self, request: Request) -> Preview:
        template = self._unloaded_template
        prompt = template.prompt(request)
        settings = {name: getattr(request, name) for name in ("max_tokens", "temperature", "top_p", "seed")}
        settings |= {"stop": prompt.stops, "logit_bias": prompt.logit_bias, "max_lines": prompt.max_lines}
        if template.may_think and request.thinking:
            thought = prompt.thought_request
            settings["thought"] = {"max_tokens": self.thinking_tokens, "temperature": thought.temperature}
        healed = (f"The reply must begin with {prompt.healed!r}, the end of its opening.",) if prompt.healed else ()
        given = {name: value for name, value in settings.items() if value not in (None, (), {})}
        return Preview((), template.spelled(prompt.ids), given, len(prompt.ids), (*prompt.notes, *healed))

    @cached_property
    def _unloaded_template(self) -> Template:
        return load_template(self.name, self.revision, chat=self.chat, heal=True, **self.thinking_identity)

    async def peek(self) -> Mapping[str, str]:
        await self._hosted.prepare()
        return hub_revision(self.name, self.revision, loaded=False)

    async def start(self) -> Mapping[str, str]:
        return await self._hosted.start()

    async def generate(self, request: Request) -> Reply:
        return await self._hosted.generate(request)

    async def close(self) -> None:
        await self._hosted.close()
