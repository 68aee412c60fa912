"""`LocalModel` as a user meets it: from a folder, in its own process."""

import asyncio
import subprocess
import sys

import pytest

from harness import ContextOverflowError, UsageError
from harness.models.local import LocalModel
from harness.models.local.loading import load
from harness.models.local.options import Options
from tests.engine import reference, tiny
from tests.engine.tiny import TEMPLATE, ask


@pytest.fixture
def folder(tmp_path):
    tiny.model().save_pretrained(tmp_path / "tiny")
    tiny.tokenizer().save_pretrained(tmp_path / "tiny")
    return tmp_path / "tiny"


async def test_a_folder_answers_concurrent_requests(folder):
    model = LocalModel(str(folder), device="cpu", dtype="float32")
    assert str(folder) not in str(model.identity)
    try:
        assert (await model.start())["dtype"] == "float32"
        requests = [ask(text) for text in ("one", "two", "three")]
        replies = await asyncio.gather(*map(model.generate, requests))
        with pytest.raises(ContextOverflowError):
            await model.generate(ask("x" * 2000))
    finally:
        await model.close()
    for request, reply in zip(requests, replies, strict=True):
        tokens = reference.decode(tiny.model(), 8, TEMPLATE.prompt(request).ids, end_ids=TEMPLATE.end_ids)
        assert reply.text == TEMPLATE.decode(tokens)


def test_building_the_model_imports_no_torch():
    code = "import sys; from harness.models.local import *; LocalModel('a/b').identity; print(sorted(sys.modules))"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "'harness.models.local'" in modules
    assert "'torch'" not in modules


def test_a_missing_device_is_refused(folder):
    with pytest.raises(UsageError, match="no device 'tpu'"):
        load(Options(str(folder), device="tpu"))


@pytest.mark.parametrize("damaged", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_folder_is_refused_in_one_sentence(folder, damaged):
    (folder / damaged).write_text("{")
    with pytest.raises(UsageError, match=r"\ACannot load .*\.\Z"):
        load(Options(str(folder)))


def test_missing_weights_are_not_filled_in_at_random(folder):
    tiny.model(num_hidden_layers=3).config.save_pretrained(folder)
    with pytest.raises(UsageError, match="lacks the weights"):
        load(Options(str(folder)))
