import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.models.local.attention import MaskedAttention
from harness.models.local.batch import Batch
from harness.models.local.compiler import compiled
from harness.models.local.cpu_attention import KernelAttention, build_kernel
from harness.models.local.row import Piece

SIZE, KEY_HEADS, CAPACITY = 32, 2, 2000


def random_pieces(random):
    """Each branches off an earlier one at a random depth, and the slots lie anywhere."""
    free, pieces = iter(random.permutation(CAPACITY)), []
    for _ in range(random.integers(1, 9)):
        trunk = pieces[random.integers(len(pieces))].slots if pieces else []
        new = int(random.choice([1, 1, 3, 40]))
        own = [next(free) for _ in range(new + random.integers(200))]
        pieces.append(Piece([0] * new, np.array([*trunk[: random.integers(len(trunk) + 1)], *own], np.int32), 0))
    return pieces


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-5), (torch.bfloat16, 3e-2)])
@pytest.mark.parametrize("implementation", ["torch", "C"])
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), group=st.sampled_from([1, 3, 20]))
def test_attention_equals_a_softmax_over_each_token_s_own_path(implementation, dtype, tolerance, seed, group):
    torch.manual_seed(seed)
    batch = Batch(random_pieces(np.random.default_rng(seed)))
    cache = torch.full((1, KEY_HEADS, CAPACITY, 2, SIZE), torch.nan, dtype=dtype)
    old = sorted({slot for piece in batch.pieces for slot in piece.slots} - set(batch.slots))
    cache[:, :, old] = torch.randn(KEY_HEADS, len(old), 2, SIZE).to(dtype)
    query = 3 * torch.randn(len(batch.tokens), KEY_HEADS * group, SIZE).to(dtype).transpose(0, 1)
    key, value = torch.randn(2, KEY_HEADS, len(batch.tokens), SIZE).to(dtype)
    if implementation == "torch":
        attend = MaskedAttention(batch, cache, group)
    elif kernel := build_kernel(SIZE, dtype):
        attend = KernelAttention(kernel, batch, cache, group)
    else:
        pytest.skip("needs a C compiler with OpenMP")

    output = attend(0, query, key, value, 0.2)

    assert torch.equal(cache[0][:, batch.slots], torch.stack([key, value], 2))
    for token, (owner, position) in enumerate(zip(batch.owners, batch.positions, strict=True)):
        keys, values = cache[0][:, batch.pieces[owner].slots[: position + 1]].double().unbind(2)
        weights = (query[:, token].double().view(KEY_HEADS, group, SIZE) @ keys.mT * 0.2).softmax(-1)
        assert (output[token] - (weights @ values).flatten(0, 1)).abs().max() < tolerance


def test_without_a_compiler_there_is_no_kernel(monkeypatch, tmp_path):
    monkeypatch.setenv("CC", str(tmp_path / "missing"))
    assert compiled.__wrapped__("cpu_attention.c") is None
