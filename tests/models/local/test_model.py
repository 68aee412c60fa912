"""`LocalModel` as a user meets it: from a folder, in its own process."""

import asyncio
import json
import subprocess
import sys

import pytest
import torch

from harness import ContextOverflowError, UsageError
from harness.models.local import LocalModel
from harness.models.local.fusion import fuse
from harness.models.local.loader import load
from harness.models.local.reader import read_model
from tests.models import tiny
from tests.models.local import reference
from tests.models.tiny import TEMPLATE, ask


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
        load(LocalModel(str(folder), device="tpu"))


@pytest.mark.parametrize("damaged", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_folder_is_refused_in_one_sentence(folder, damaged):
    (folder / damaged).write_text("{")
    with pytest.raises(UsageError, match=r"\ACannot load .*\.\Z"):
        load(LocalModel(str(folder)))


def test_missing_weights_are_not_filled_in_at_random(folder):
    tiny.model(num_hidden_layers=3).config.save_pretrained(folder)
    with pytest.raises(UsageError, match="lacks the weights"):
        load(LocalModel(str(folder)))


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        *(({"quantization_config": {"quant_method": method}}, method) for method in ("fp8", "gptq", "awq", "mxfp4")),
        ({"quantization_config": {"quant_method": "not yet invented"}}, "not yet invented"),
        ({"quantization_config": {"load_in_4bit": True}}, "bitsandbytes"),
        ({"text_config": {"quantization_config": {"quant_method": "fp8"}}}, "fp8"),
        ({"quantization": {"bits": 4}}, "4 bits"),
    ],
)
def test_a_quantised_checkpoint_is_refused_by_name_before_its_weights_are_read(tmp_path, settings, named):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", **settings}))
    with pytest.raises(UsageError, match=rf"quantised \({named}\).*model=vllm"):
        load(LocalModel(str(tmp_path)))


def test_scales_that_no_configuration_mentions_are_not_dropped(folder):
    model = tiny.model()
    model.save_pretrained(folder, state_dict=model.state_dict() | {"lm_head.weight_scale": torch.ones(1)})
    with pytest.raises(UsageError, match=r"quantised .*weight_scale"):
        load(LocalModel(str(folder)))


def test_gguf_is_refused_by_name(tmp_path):
    (tmp_path / "q4.gguf").write_bytes(b"GGUF\xff")
    for name in (tmp_path, tmp_path / "q4.gguf"):
        with pytest.raises(UsageError, match=r"a GGUF checkpoint.*model=server"):
            load(LocalModel(str(name)))


def test_thinking_options_enter_the_identity_only_when_set():
    first_release = {"back end": "local", "name": "a/b", "revision": None, "chat": "auto", "dtype": "auto"}
    assert LocalModel("a/b").identity == first_release | {"thinking": True}
    options = {"thinking": False, "thinking_tokens": 9, "effort": "low"}
    assert LocalModel("a/b", **options).identity == first_release | options


async def test_a_loaded_model_thinks_for_its_allowance_and_says_that_its_prompting_is_new(folder):
    tiny.tokenizer(tiny.CHAT + "<think>", ["<think>", "</think>"]).save_pretrained(folder)
    service, facts = load(LocalModel(str(folder), thinking_tokens=5, cache_gib=0.01))
    reply = await service.generate(ask("x", 2, logit_bias=(("#", 100),)))
    assert (facts["prompting"], reply.text, reply.thought_ran_out, reply.usage.reasoning) == ("2", "##", True, 7)


def test_float32_keeps_a_bfloat16_checkpoint_s_large_weights_as_they_are_stored(folder):
    tiny.model(tie_word_embeddings=True).bfloat16().save_pretrained(folder)
    model = read_model(LocalModel(str(folder)), torch.float32)
    assert {weight.dtype for weight in model.parameters() if weight.dim() == 2} == {torch.bfloat16}
    fuse(model, torch.float32)
    assert {weight.dim() for weight in model.parameters()} == {1}
    tokens, whole = torch.tensor([[3, 4, 5]]), type(model).from_pretrained(folder, dtype="float32")
    with torch.inference_mode():
        torch.testing.assert_close(model(tokens).logits, whole(tokens).logits, atol=1e-4, rtol=0)


def test_a_slow_path_is_named_on_the_terminal(folder, capsys):
    tiny.model(head_dim=8).save_pretrained(folder)
    load(LocalModel(str(folder), device="cpu"))
    assert "No fast attention" in capsys.readouterr().err
