"""Which weights a name stands for. Importing this loads nothing heavy."""

from pathlib import Path

from ..digests import digest_path


def checkpoint_identity(name: str, revision: str | None = None) -> dict[str, str | None]:
    """A Hub model by its name, and a folder by its content."""
    folder = Path(name).expanduser()
    return {"weights": digest_path(folder)} if folder.is_dir() else {"name": name, "revision": revision}


def loaded_revision(name: str, revision: str | None) -> dict[str, str]:
    """The commit of a Hub model that has just been loaded, as a fact for the record."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).expanduser().is_dir():
        return {}
    snapshot = try_to_load_from_cache(name, "config.json", revision=revision)
    return {"revision": Path(snapshot).parent.name if isinstance(snapshot, str) else "unknown"}


def current_revision(name: str, revision: str | None) -> dict[str, str]:
    """The commit that loading would take now. What is wrong with a name is left for loading to say."""
    from huggingface_hub import hf_hub_download

    if Path(name).expanduser().is_dir():
        return {}
    try:
        return {"revision": Path(hf_hub_download(name, "config.json", revision=revision)).parent.name}
    except (OSError, ValueError):
        return {}
