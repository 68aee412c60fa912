import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.models.local.architecture import Layer
from harness.models.local.attention import MaskedAttention
from harness.models.local.batch import Batch
from harness.models.local.cpu.attention import TiledAttention
from harness.models.local.cuda import attention as cuda_attention
from harness.models.local.cuda.attention import SpanAttention
from harness.models.local.cuda.spans import Spans
from harness.models.local.row import Piece
from tests.models.local.devices import DEVICES

KEY_HEADS, CAPACITY = 2, 4000
LAYERS = {
    "usual": {"group": 3, "size": 32, "value_size": 32},
    "window and sinks": {"group": 1, "size": 16, "value_size": 16, "window": 24, "has_sinks": True},
    "capped, with narrower values": {"group": 20, "size": 48, "value_size": 32, "window": 300, "softcap": 2.0},
}


def random_pieces(random):
    """Each branches off an earlier one at a random depth, and the slots lie in runs of any length."""
    runs = np.split(np.arange(CAPACITY), np.sort(random.choice(CAPACITY, random.choice([3, 60, 3000]), False)))
    free, pieces = iter(np.concatenate([runs[index] for index in random.permutation(len(runs))])), []
    for _ in range(random.integers(1, 9)):
        trunk = pieces[random.integers(len(pieces))].slots if pieces else []
        new = int(random.choice([1, 1, 3, 40]))
        own = [next(free) for _ in range(new + random.choice([0, random.integers(400)]))]
        pieces.append(Piece([0] * new, np.array([*trunk[: random.integers(len(trunk) + 1)], *own], np.int32), 0))
    return pieces


def plain_flash(queries, entries, bounds, starts, most, longest, causal, scale, seqused_k=None, **window):
    """What torch's FlashAttention does, for machines without it."""
    outputs, sums = [], []
    lengths = starts.diff() if seqused_k is None else seqused_k
    assert (bounds.diff().max(), lengths.max()) == (most, longest)
    for own, start, length in zip(queries.split(bounds.diff().tolist()), starts, lengths, strict=False):
        group = queries.shape[1] // entries.shape[1]
        keys, values = entries[start : start + length].float().repeat_interleave(group, 1).transpose(0, 1).chunk(2, 2)
        scores = own.float().transpose(0, 1) @ keys.mT * scale
        if causal:
            seen = torch.ones(length, length).tril().triu(-window.get("window_size_left", length))
            scores = scores.masked_fill(seen == 0, -torch.inf)
        outputs.append((scores.softmax(2) @ values).transpose(0, 1))
        sums.append(scores.logsumexp(2))
    return torch.cat(outputs).to(queries.dtype), torch.cat(sums, 1).flatten()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-5), (torch.bfloat16, 3e-2)])
@pytest.mark.parametrize("kind", [MaskedAttention, TiledAttention, SpanAttention])
@pytest.mark.parametrize("shape", LAYERS)
def test_attention_equals_a_softmax_over_each_token_s_own_path(kind, shape, dtype, tolerance, device, monkeypatch):
    fields = dict(LAYERS[shape])
    layer = Layer(KEY_HEADS * fields.pop("group"), KEY_HEADS, dtype=dtype, scale=0.2, **fields)
    device = torch.device(device)
    if kind is SpanAttention and device.type == "cpu" and not layer.softcap:
        monkeypatch.setattr(cuda_attention, "flash", plain_flash)
    elif not kind.serves(layer, device):
        pytest.skip("another kind serves this layer")

    @settings(max_examples=25)
    @given(st.integers(0, 10**6))
    def check(seed):
        torch.manual_seed(seed)
        batch, width = Batch(random_pieces(np.random.default_rng(seed))), layer.size + layer.value_size
        cache = torch.full((KEY_HEADS, CAPACITY, width), torch.nan, dtype=dtype)
        old = np.setdiff1d(batch.paths, batch.slots)
        cache[:, old] = torch.randn(KEY_HEADS, len(old), width).to(dtype)
        query = 3 * torch.randn(len(batch.tokens), layer.heads, layer.size).to(dtype).transpose(0, 1)
        entries = torch.randn(KEY_HEADS, len(batch.tokens), width).to(dtype)
        sinks = 3 * torch.randn(layer.heads) if layer.has_sinks else torch.full((layer.heads,), -1e30)
        tensors = [each.to(device) for each in (cache, query, *entries.split(layer.size, 2), sinks)]

        output, cache = kind(batch, layer, device)(*tensors).cpu(), tensors[0].cpu()

        assert torch.equal(cache[:, batch.slots], entries)
        for token, (owner, position) in enumerate(zip(batch.owners, batch.positions, strict=True)):
            seen = batch.pieces[owner].slots[: position + 1][-layer.window :]
            keys, values = cache[:, seen].double().split(layer.size, 2)
            scores = query[:, token].double().view(KEY_HEADS, layer.group, -1) @ keys.mT * layer.scale
            scores = (scores / layer.softcap).tanh() * layer.softcap if layer.softcap else scores
            weights = torch.cat([scores, sinks.view(KEY_HEADS, -1, 1)], 2).softmax(2)[..., :-1]
            assert (output[token] - (weights @ values).flatten(0, 1)).abs().max() < tolerance

    check()


def test_rows_that_share_a_prefix_read_its_whole_chunks_together():
    rows = [np.append(np.arange(600 + number), 1000 + 10 * number).astype(np.int32) for number in range(8)]
    spans = Spans(Batch([Piece([0], slots, 1) for slots in rows]), window=0, together=32)
    assert (spans.lengths[0], spans.bounds[1]) == (512, 8)
    assert spans.lengths.sum() == 512 + sum(len(slots) - 512 for slots in rows)
