"""A stored run's configuration, made safe to use again.

A run folder may come from anyone. It gives the values of options; what code is loaded, and where requests and keys
go, rest on the user's own command and presets.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..contracts.config import Options
from ..errors import UsageError
from ..records.reader import read_run
from ..records.redaction import secrets_in
from ..runner.instantiate import resolve
from ..runner.source import targets_in
from ..text import dotted
from .options import typed_options
from .presets import Presets

_THE_RUNS_OWN = ("bench", "method", "model", "names", "changes", "seed", "budget", "protocol", "concurrency", "outputs")
_THIS_MACHINES = ("sandbox", "data_dir", "results_dir")


def stored_config(folder: Path, current: Options, arguments: Sequence[str], used: Sequence[str]) -> Options:
    """With the options in `arguments` applied. Of bench, method and model, those not `used` are left empty."""
    config: Options = {key: value for key, value in read_run(folder).config.items() if key in _THE_RUNS_OWN}
    typed = [option for option in typed_options(arguments) if option.partition(".")[0] in _THE_RUNS_OWN]
    presets = Presets(arguments)
    unused = {"method", "model"}.difference(used)
    from_folder = {key: value for key, value in config.items() if key not in (*typed, *unused)}
    if unknown := sorted(targets_in(from_folder) - presets.targets):
        raise UsageError(
            f"{folder} names the class {unknown[0]!r}, which none of your presets does; "
            "if you trust it, add --config-dir with the folder of its preset."
        )
    try:
        config["bench"] = _relocated(config["bench"], current["data_dir"])
        for option in sorted(set(typed) - {"outputs"}, key=len):
            _apply(option, config, current)
    except (KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"The configuration in {folder} has no place for {error}; name the whole choice.") from None
    config |= {key: current[key] for key in _THIS_MACHINES} | {group: {} for group in unused}
    # Without the run's model, one that the method brings is never started either.
    for option, value in _guarded(config) if "model" in used else ():
        if value in presets.values_of(option.rpartition(".")[2]) or _is_harmless(value, config):
            continue
        for name, chosen in dotted({option: value}).items():
            if not any(f"{name}.".startswith(f"{given}.") for given in typed):
                raise UsageError(
                    f"{folder} sets {name}={chosen}, which a run folder may not choose; "
                    f"if you trust it, add {name}=VALUE yourself."
                )
    return config


def _relocated(bench: Options, data_dir: str | None) -> Options:
    changes = {"data_dir": data_dir} if "data_dir" in bench else {}
    return bench | changes | ({"base": _relocated(bench["base"], data_dir)} if bench.get("base") else {})


def _apply(option: str, config: Options, current: Options) -> None:
    *parents, name = path = option.split(".")
    node = reduce(lambda node, key: node.setdefault(key, {}), parents, config)
    node[name] = reduce(getitem, path, current)
    if (group := path[0]) not in config["names"]:
        return
    changes = current["changes"][group]
    if parents:
        changed = ".".join(path[1:])
        config["changes"][group].pop(changed, None)
        config["changes"][group] |= {key: text for key, text in changes.items() if key == changed}
    else:
        config["changes"][group] = changes
    if not parents or option == "model.name":
        config["names"][group] = current["names"][group]
    if option == "bench" and "base" in current["names"]:
        config["names"]["base"], config["changes"]["base"] = current["names"]["base"], current["changes"]["base"]


def _guarded(node: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The options that send requests somewhere, or that a class lists under `loads_code`."""
    if isinstance(node, Mapping):
        if "_target_" in node:
            names = ["url", *getattr(resolve(node["_target_"], prefix), "loads_code", ())]
            yield from ((prefix + name, node[name]) for name in names if node.get(name))
        for key, child in node.items():
            yield from _guarded(child, f"{prefix}{key}.")


def _is_harmless(value: Any, config: Options) -> bool:
    """A server on this machine, while there is no key to lose."""
    if os.environ.get("OPENAI_API_KEY") or any(secrets_in(config)) or not isinstance(value, str):
        return False
    try:
        return urlsplit(value).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        return False
