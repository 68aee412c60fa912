"""`preview`: the first request of each job, as its model would get it."""

from collections.abc import Iterator

from ..contracts.model import Model, Preview, Request
from ..digests import without_defaults
from ..runner.first_request import first_request
from ..runner.job import Job
from ..runner.resources import Resources
from ..text import plural
from .commands import compose_run
from .event_loop import with_resources
from .sweep import plan_all
from .transcript import block, heading, settings, turns, write
from .usage import DONE

_CHARACTERS_A_TOKEN = 4


def preview(arguments: list[str]) -> int:
    if not (configs := compose_run(arguments)):
        return DONE
    jobs = plan_all(configs, arguments, to_run=False).jobs

    async def work(resources: Resources) -> None:
        for job in jobs:
            for ref in job.problems if job.settings.ids else job.problems[:1]:
                write(heading(f"{_title(job)}: problem {ref.id}", "="))
                asked = await first_request(job, job.benchmark.problem(ref.id), resources)
                write("\n".join(_described(*asked)) if asked else "The method asks the model nothing.")

    if not with_resources(work):
        raise KeyboardInterrupt
    return DONE


def _title(job: Job) -> str:
    return "{method} on {bench} with {model}".format(**job.labels)


def _described(model: Model, request: Request) -> Iterator[str]:
    messages = tuple(map(vars, request.messages))
    own = {name: value for name, value in without_defaults(request).items() if name not in ("messages", "prefill")}
    seen: Preview = model.preview(request) if hasattr(model, "preview") else Preview((), "", own, None)
    yield heading("Messages")
    yield from turns(seen.messages or messages)
    if not seen.messages:
        yield from block("the reply opens with", request.prefill)
    if seen.text:
        yield heading("As the model reads them")
        yield seen.text
    yield heading("Request")
    yield settings(seen.settings)
    characters = len(seen.text) or sum(len(message["content"] or "") for message in seen.messages or messages)
    rough = f"about {characters // _CHARACTERS_A_TOKEN:,} tokens, going by its length; model.tokenizer would count them"
    yield f"Prompt: {rough if seen.tokens is None else plural(seen.tokens, 'token')}"
    yield from (f"Note: {note}" for note in seen.notes)
