"""`harness.run`: the command, called from Python."""

import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import PurePath
from typing import Any

from ..contracts.config import Options
from ..errors import InfrastructureError, UsageError
from ..prompts import reread_prompts
from ..records.redaction import scrubbed
from ..runner.objects import defaults_of, holding, name_of
from ..runner.plan import forget_benchmarks
from ..runner.settings import GROUPS, SWEEP
from ..text import dotted
from .commands import carry_out, compose_run
from .literals import quoted
from .main import keeping_secrets
from .options import refuse, typed_options
from .results import Results
from .sweep import plan_all

_CHOICES = (*GROUPS, "experiment", "launcher")
_SWEPT = (*_CHOICES, "seed")
# For each kind of object: the preset that Hydra composes in its place, what it must have, and the options that stay.
_OBJECTS = {
    "method": ("direct", ("version", "kinds", "needs", "files", "solve"), ("prompts", "exemplars")),
    "bench": ("fresh", ("grader_version", "environment", "load", "problem", "reference", "grade"), ("tasks",)),
}


def run(options: Sequence[str | Mapping[str, Any]], named: Mapping[str, Any]) -> Results:
    arguments = [each for each in options if isinstance(each, str)]
    given: dict[str, Any] = {}
    for each in (*(each for each in options if not isinstance(each, str)), named):
        if not isinstance(each, Mapping):
            raise UsageError(f"An option is a text or a dict, unlike {each!r}; name it, as in method=MyMethod().")
        given |= dotted(each)
    lists = {group: value if isinstance(value, list | tuple | range) else [value] for group, value in given.items()}
    mixed = {
        group: lists[group] for group in _OBJECTS if not all(isinstance(each, str) for each in lists.get(group, ()))
    }
    arguments += [f"{name}={_typed(name, value)}" for name, value in given.items() if name not in mixed]
    if any(len(lists.get(name, ())) > 1 for name in _SWEPT) and not {"-m", "--multirun"} & {*arguments}:
        arguments.insert(0, "-m")
    reread_prompts()
    forget_benchmarks()
    with keeping_secrets(arguments), ExitStack() as held:
        try:
            configs = list(_configs(arguments, mixed, held))
            outcome = carry_out(plan_all(configs, arguments), arguments)
        except (UsageError, InfrastructureError) as error:
            raise type(error)(scrubbed(str(error))) from None
        except SystemExit:
            raise UsageError("Cannot read the options; see the message above.") from None
    if outcome.interrupted:
        raise KeyboardInterrupt("Stopped. The same call resumes the run.")
    return Results(outcome)


def _typed(name: str, value: Any) -> str:
    if isinstance(value, list | tuple | range):
        items = ",".join(_typed(name, item) for item in value)
        return items if name in _SWEPT else f"[{items}]"
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{_typed(key, item)}" for key, item in value.items()) + "}"
    if isinstance(value, str | PurePath):
        return str(value) if name in _CHOICES or "@" in name else quoted(str(value))
    try:
        return json.dumps(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError):
        raise UsageError(f"Option {name} takes a text, a number or a list of them, not {value!r}.") from None


def _configs(arguments: list[str], mixed: Mapping[str, Sequence[Any]], held: ExitStack) -> Iterator[Options]:
    for group in mixed:
        kept = [f"{group}.{option}" for option in _OBJECTS[group][2]]
        others = [each for each in typed_options(arguments) if each.partition(".")[0] == group and each not in kept]
        refuse(arguments, others, f"beside an object for {group}, which holds its own options")
        refuse(arguments, ["launcher"], "beside an object, which no other process has")
    choices = [[(group, _choice(group, each, held)) for each in listed] for group, listed in mixed.items()]
    for chosen in product(*choices):
        presets = [f"{group}={each if isinstance(each, str) else _OBJECTS[group][0]}" for group, each in chosen]
        if not (configs := compose_run([*arguments, *presets])):
            raise UsageError("These options ask for no run; leave out flags such as --cfg.")
        for config in configs:
            for group, each in chosen:
                if not isinstance(each, str):
                    _put(config, group, *each)
            yield config


def _choice(group: str, given: Any, held: ExitStack) -> str | tuple[object, Options]:
    if isinstance(given, str):
        return given
    if inspect.isclass(given):
        raise UsageError(f"Option {group} takes an object and not its class; write {given.__name__}().")
    if lacking := [name for name in _OBJECTS[group][1] if name not in dir(given)]:
        raise UsageError(f"{type(given).__name__} is no {group}, as it lacks {', '.join(lacking)}; add those.")
    return given, held.enter_context(holding(given))


def _put(config: Options, group: str, given: object, options: Options) -> None:
    kept = {name: config[group][name] for name in _OBJECTS[group][2] if name in config[group]}
    defaults = defaults_of(given)
    own = {name: value for name, value in options.items() if name[0] != "_" and value != defaults.get(name)}
    labelled = {
        name.removesuffix("._target_"): str(value).rpartition(".")[2] if name.endswith("_target_") else str(value)
        for name, value in dotted(own).items()
    }
    config[group], config["names"][group] = kept | options, name_of(given)
    config["changes"][group] |= labelled
    if group == "method":
        config[SWEEP]["method"] = name_of(given)
