"""Where benchmark data comes from: the user's `data_dir`, the Hugging Face Hub, or a pinned file on GitHub."""

import gzip
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from harness import UsageError, cache_dir, digest, replace_file

Row = dict[str, Any]

DATA_DIFFERS = "data differs"
GITHUB = "https://raw.githubusercontent.com"
_CONNECT_SECONDS = 10
_USE_A_LOCAL_COPY = "check the network, or set data_dir= (or HARNESS_DATA) to a local copy of the data"


@dataclass(frozen=True)
class Hub:
    """One split of a dataset on the Hugging Face Hub."""

    dataset: str
    config: str | None = None
    split: str = "test"
    streamed: bool = False  # otherwise `datasets` fetches every split, which for some is gigabytes


def load_rows(data_dir: Path | None, name: str, hub: Hub, columns: Sequence[str], *, key: str = "") -> list[Row]:
    """The given columns of the file `name` under `data_dir` or, without one, of the split on the Hub."""
    return hub_rows(hub, columns) if data_dir is None else local_rows(data_dir, name, columns, key=key)


def local_path(data_dir: Path, name: str) -> Path:
    path = data_dir.expanduser() / name
    if not path.is_file():
        raise UsageError(
            f"{path} is missing; set data_dir= (or HARNESS_DATA) to a folder that holds {name}, "
            "or to null to download the data."
        )
    return path


def local_rows(data_dir: Path, name: str, columns: Sequence[str], *, key: str = "") -> list[Row]:
    """From JSON Lines or JSON, gzipped or not. `key` names the list of rows in a JSON object."""
    path = local_path(data_dir, name)
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            if ".jsonl" in path.suffixes:
                rows = _select((json.loads(line) for line in file if line.strip()), columns)
            else:
                rows = _select(json.load(file)[key] if key else json.load(file), columns)
    except KeyError as error:
        raise UsageError(f"{path} has no field {error}; replace it with a copy of the original.") from error
    except (OSError, EOFError, ValueError, TypeError, RecursionError, zlib.error) as error:
        raise UsageError(f"{path} cannot be read ({error}); replace it with a copy of the original.") from error
    if not rows:
        raise UsageError(f"{path} holds no rows; replace it with a copy of the original.")
    return rows


def hub_rows(hub: Hub, columns: Sequence[str]) -> list[Row]:
    """Downloaded once. Later runs read our own copy, so they need neither the network nor `datasets`."""
    folder = cache_dir() / "data" / hub.dataset
    name = f"{hub.config or 'default'}-{hub.split}-{digest(list(columns))[:8]}.jsonl"
    if not (folder / name).is_file():
        rows = _download_rows(hub, columns)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):  # the shards of a job all arrive here at once
            replace_file(folder / name, (json.dumps(row) + "\n" for row in rows))
    return local_rows(folder, name, columns)


def pinned_file(data_dir: Path | None, name: str, github_path: str, sha256: str) -> Path:
    """The file `name` under `data_dir` or, without one, "owner/repository/commit/path" checked and cached."""
    if data_dir is not None:
        return local_path(data_dir, name)
    import pooch

    pooch.get_logger().setLevel("WARNING")
    url, target = f"{GITHUB}/{github_path}", cache_dir() / "data" / name
    try:
        downloader = pooch.HTTPDownloader(timeout=_CONNECT_SECONDS)
        return Path(pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, downloader=downloader))
    except OSError as error:
        raise UsageError(f"Could not download {url} ({type(error).__name__}); {_USE_A_LOCAL_COPY}.") from error
    except ValueError as error:
        raise UsageError(f"The download of {url} does not have its checksum; {_USE_A_LOCAL_COPY}.") from error


def fingerprint(rows: Any, expected: str) -> tuple[str, tuple[str, ...]]:
    """The digest of normalised rows, and the notes for the catalog: a warning unless it is the one expected."""
    found = digest(rows)
    return found, () if found == expected else (DATA_DIFFERS,)


def _download_rows(hub: Hub, columns: Sequence[str]) -> list[Row]:
    import datasets
    import huggingface_hub

    try:
        if not huggingface_hub.constants.HF_HUB_OFFLINE:
            # Fails at once, where `load_dataset` would first retry.
            huggingface_hub.dataset_info(hub.dataset, timeout=_CONNECT_SECONDS)
        rows = datasets.load_dataset(hub.dataset, hub.config, split=hub.split, streaming=hub.streamed)
        return _select(rows, columns)
    except KeyError as error:
        raise UsageError(f"{hub.dataset} no longer has the column {error}; set data_dir= to a local copy.") from error
    except Exception as error:  # the Hub's client, `datasets` and Arrow share no narrower base
        raise UsageError(
            f"Could not load {hub.dataset} from the Hugging Face Hub ({type(error).__name__}); {_USE_A_LOCAL_COPY}."
        ) from error


def _select(rows: Iterable[Row], columns: Sequence[str]) -> list[Row]:
    return [{column: row[column] for column in columns} for row in rows]
