import gzip
import hashlib
import json
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import datasets
import huggingface_hub
import pytest

from harness import UsageError, digest
from harness.benchmarks import sources
from harness.benchmarks.bbh import Bbh
from harness.benchmarks.gsm8k import Gsm8k
from harness.benchmarks.sources import Hub, fingerprint, hub_rows, local_rows, pinned_file

ROWS = [{"question": "One?", "answer": "1"}, {"question": "Två?", "answer": "2"}]
COLUMNS = ("question", "answer")


@pytest.fixture(autouse=True)
def own_caches(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "cache_dir", lambda: tmp_path / "downloads")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def github(tmp_path, monkeypatch):
    (root := tmp_path / "github").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(sources, "GITHUB", f"http://127.0.0.1:{server.server_port}")
        yield root
        server.shutdown()


@pytest.fixture
def dead_address():
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{never_listening.getsockname()[1]}"


@pytest.mark.parametrize("streamed", [False, True])
def test_rows_are_downloaded_once_and_then_need_no_hub(publish, streamed):
    folder = publish(
        "owner/quiz", {"main": {"test": [row | {"extra": 1} for row in ROWS], "train": [ROWS[0] | {"extra": 1}]}}
    )
    hub = Hub("owner/quiz", "main", streamed=streamed)
    assert hub_rows(hub, COLUMNS) == ROWS
    folder.rename(folder.with_name("gone"))
    assert hub_rows(hub, COLUMNS) == ROWS


def test_a_column_that_the_hub_lacks_is_named(publish):
    publish("owner/quiz", {"main": {"test": ROWS}})
    with pytest.raises(UsageError, match="no longer has the column 'target'"):
        hub_rows(Hub("owner/quiz", "main"), ("target",))


def test_an_unreachable_hub_names_the_fix_without_retrying(monkeypatch, dead_address):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "dataset_info", huggingface_hub.HfApi(dead_address, token=False).dataset_info)
    monkeypatch.setattr(datasets, "load_dataset", lambda *_, **__: pytest.fail("it would retry"))
    with pytest.raises(UsageError, match=r"Could not load owner/quiz .*ConnectError.*data_dir="):
        hub_rows(Hub("owner/quiz"), COLUMNS)


def test_a_pinned_file_is_checked_and_then_needs_no_server(github):
    (github / "a.txt").write_bytes(b"prompt")
    with pytest.raises(UsageError, match="checksum"):
        pinned_file(None, "quiz/a.txt", "a.txt", "0" * 64)
    fetch = partial(pinned_file, None, "quiz/a.txt", "a.txt", hashlib.sha256(b"prompt").hexdigest())
    assert fetch().read_bytes() == b"prompt"
    (github / "a.txt").unlink()
    assert fetch().read_bytes() == b"prompt"


def test_an_unreachable_github_names_the_fix(monkeypatch, dead_address):
    monkeypatch.setattr(sources, "GITHUB", dead_address)
    with pytest.raises(UsageError, match=r"Could not download .*data_dir="):
        pinned_file(None, "a.txt", "a.txt", "0" * 64)


def test_local_rows_come_from_json_or_zipped_json_lines(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"examples": ROWS}))
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, ROWS)).encode()))
    assert (
        local_rows(tmp_path, "a.json", COLUMNS, key="examples") == local_rows(tmp_path, "a.jsonl.gz", COLUMNS) == ROWS
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "is missing"), ("{", "cannot be read"), ("{}", "no field 'question'"), ("", "no rows")],
)
def test_a_bad_local_copy_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.jsonl").write_text(content)
    with pytest.raises(UsageError, match=message):
        local_rows(tmp_path, "a.jsonl", COLUMNS)


def test_changed_rows_are_labelled():
    assert fingerprint(ROWS, digest(ROWS)) == (digest(ROWS), ())
    assert fingerprint(ROWS[:1], digest(ROWS))[1] == ("data differs",)


def test_downloaded_gsm8k_equals_the_local_copy(publish, data_dir):
    splits = {split: local_rows(data_dir, f"gsm8k/{split}.jsonl", COLUMNS) for split in ("train", "test")}
    publish("openai/gsm8k", {"main": splits})
    assert Gsm8k().load() == Gsm8k(data_dir).load()


def test_downloaded_bbh_equals_the_local_copy(publish, github, data_dir):
    files = (data_dir / "bbh/tasks").glob("*.json")
    publish("SaylorTwift/bbh", {path.stem: {"test": json.loads(path.read_bytes())["examples"]} for path in files})
    (commit := github / "suzgunmirac/BIG-Bench-Hard/9ee07bd481fe").mkdir(parents=True)
    (commit / "cot-prompts").symlink_to(data_dir / "bbh/cot-prompts")
    assert Bbh().load() == Bbh(data_dir).load()
