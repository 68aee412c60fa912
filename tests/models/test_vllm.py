"""What can be checked without vLLM. The conformance suite runs the real one."""

import sys
from dataclasses import replace

import pytest

from harness import UsageError
from harness.models.vllm import VllmModel


async def test_a_missing_vllm_is_a_usage_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(UsageError, match="pip install"):
        await VllmModel("a/b").start()


def test_identity_holds_what_changes_replies():
    model = VllmModel("a/b")
    assert replace(model, tensor_parallel=2, memory_share=0.5, eager=True).identity == model.identity
    changes = {"revision": "c", "dtype": "float32", "context": 9, "extra": {"quantization": "fp8"}}
    for name, value in (changes | {"thinking": False, "thinking_tokens": 9, "effort": "low"}).items():
        assert replace(model, **{name: value}).identity != model.identity


def test_a_folder_counts_by_its_content(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "weights").write_text("same")
    assert VllmModel(str(tmp_path / "one")).identity == VllmModel(str(tmp_path / "two")).identity
