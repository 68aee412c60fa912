"""Lets Hydra turn the arguments into one configuration for each job, before any of them runs."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePath
from typing import Any, cast

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..contracts.config import Options
from ..errors import UsageError, require_known
from ..records.reader import RUN
from ..records.redaction import is_secret, redacted, remember
from ..runner.settings import SWEEP
from .literals import as_typed, quoted
from .presets import Presets

UNLABELLED = {"_target_", "tasks", "data_dir", "concurrency", "url", "base", "count", "cache_gib", "reply_tokens"}


def compose_jobs(config_name: str, arguments: list[str]) -> list[Options]:
    configs: list[Options] = []
    missing: list[str] = []

    def collect(config: DictConfig) -> None:
        # Raised in here, the error would come with a line of Hydra's own.
        missing.extend(sorted(OmegaConf.missing_keys(config)))
        if not missing:
            configs.append(resolved(config))

    with tempfile.TemporaryDirectory() as sweep_dir:
        run_hydra(config_name, [f"hydra.sweep.dir={quoted(sweep_dir)}", *arguments], collect)
    if missing:
        raise UsageError(f"Option {missing[0]} has no value; add {missing[0]}=VALUE.")
    return configs


def run_hydra(config_name: str, arguments: list[str], task: Callable[[DictConfig], object]) -> None:
    try:
        with _command_line(arguments):
            hydra.main("pkg://harness.conf", config_name, version_base="1.3")(task)()
    except MissingConfigException as error:
        group, _, choice = (error.missing_cfg_file or "").partition("/")
        require_known(group, [choice], error.options or [choice])
        raise UsageError(_first_line(error)) from error
    except (HydraException, OmegaConfBaseException) as error:
        raise UsageError(_explained(error)) from error
    finally:
        _presets.cache_clear()


def resolved(config: DictConfig) -> Options:
    """The configuration as plain data, with the presets that it came from and how it differs from them."""
    fields = cast(Options, OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    remember(fields)
    choices = {key: str(choice) for key, choice in HydraConfig.get().runtime.choices.items() if choice}
    # "coc/python" is coc with an option set, and so shares its runs with method.variant=python.
    names = {group: choices[group].partition("/")[0] for group in ("bench", "method", "model")}
    nested = {key: choice for key, choice in choices.items() if "@method." in key}
    preset = _presets(tuple(f"{key}={choice}" for key, choice in (names | nested).items()))
    changes = {group: dict(_changes(redacted(fields[group]), preset[group])) for group in names}
    changes["method"] = {key.rpartition(".")[2]: choice for key, choice in nested.items()} | changes["method"]
    names["model"] = changes["model"].pop("name", names["model"])
    if "base" in fields["bench"]:
        names["base"] = next(choice for key, choice in choices.items() if key.endswith("@bench.base"))
        changes["base"] = dict(_changes(fields["bench"]["base"], preset["bench"]["base"]))
    sweep = {key: fields.pop(key) for key in ("claims", "control")} | {
        "cap": {key: fields["budget"].pop(key) for key in ("total_cost", "total_tokens")},
        "experiment": choices.get("experiment"),
        "method": choices["method"],
        "overrides": [each for each in HydraConfig.get().overrides.task if each.lstrip("+").startswith("method")],
    }
    return fields | {"names": names, "changes": changes, SWEEP: sweep}


@cache
def _presets(choices: tuple[str, ...]) -> Options:
    return cast(Options, OmegaConf.to_container(hydra.compose("config", list(choices)), resolve=True))


def _changes(options: Mapping[str, Any], preset: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in options.items():
        if key in UNLABELLED or is_secret(prefix + key) or value == preset.get(key):
            continue
        if isinstance(value, Mapping):
            yield from _changes(value, preset.get(key) or {}, f"{prefix}{key}.")
        elif not isinstance(value, str):
            yield prefix + key, str(value).lower()
        else:
            yield prefix + key, PurePath(value).name or value


@contextmanager
def _command_line(arguments: list[str]) -> Iterator[None]:
    """Hydra reads sys.argv, takes its overrides in one unbroken row, and reports errors itself unless told not to."""
    overrides = [argument for argument in arguments if "=" in argument and not argument.startswith("-")]
    flags = [argument for argument in arguments if argument not in overrides]
    # In a sweep Hydra would check a choice's own options against the default choice. `build` checks them instead.
    overrides = [re.sub(r"^(?=(method|bench|model|sandbox)\.)", "++", override) for override in overrides]
    presets = Presets(arguments)
    original, sys.argv = sys.argv, ["harness", *(as_typed(override, presets) for override in overrides), *flags]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        yield
    finally:
        sys.argv = original


def run_folder(config: Options, option: str) -> Path:
    """As typed, or else under results_dir, as the report names runs."""
    path = Path(str(config[option])).expanduser()
    within = Path(config["results_dir"]).expanduser() / path
    return within if not path.exists() and (within / RUN).exists() else path


def _explained(error: Exception) -> str:
    if match := re.search(r"Could not override '(.+?)'|Ambiguous value for argument '(.+?)'", str(error)):
        unknown, listed = match.groups()
        if listed:
            return f"{listed} lists several values; add -m to sweep over them, or write a list as [a,b]."
        return f"Unknown option {unknown}; --help lists the options, and --cfg job those of the chosen presets."
    return f"Cannot read the options ({_first_line(error)}); see --help."


def _first_line(error: Exception) -> str:
    return str(error).strip().splitlines()[0]
