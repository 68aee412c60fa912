"""Attention over the slot cache, read in place. On a CPU, torch's costs more than all the rest of a step.

A tile is one register of queries, so the softmax needs no sums across lanes and a key can lie in any slot.
Neighbouring pieces share a tile, which reads their common prefix once. Sums are in float32.
"""

import itertools
import math
from functools import cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ..architecture import Layer
from ..batch import Batch
from .kernel import Floats, Ints, Kernel, Numbers, has_kernels, kernel
from .vectors import (
    LANES,
    LINE,
    LOG2_E,
    Vectors,
    add_outer,
    at,
    inlined,
    load,
    paired,
    power_of_two,
    prefetch,
    sigmoid,
    stack,
    store,
    where_less,
    words,
    zeros,
)

_KEYS = 32  # in a block
_SUMS = 8 if LANES == 8 else 16  # that are kept in registers at once
_RELATED = 96  # tokens in common that are worth a shared tile
_ROWS = 4
_ENDLESS = 1 << 30
_HIDDEN = -4e30  # below a sink that is absent


class TiledAttention:
    name: ClassVar[str] = "Numba"

    def __init__(self, batch: Batch, layer: Layer, device: torch.device) -> None:
        self._store, self._attend = _storer(layer), _attender(layer)
        # Queries are numbered token * group + member, within their key head. Unrelated pieces start a new tile.
        unrelated = [index for index, shared in enumerate(batch.shared) if shared < _RELATED]
        families = [*(layer.group * batch.firsts[unrelated]).tolist(), layer.group * len(batch.tokens)]
        tiles = [*(first for family in itertools.pairwise(families) for first in range(*family, LANES)), families[-1]]
        tables = (batch.slots, tiles, batch.owners, batch.positions, batch.path_starts, batch.shared, batch.paths)
        self._tables = [np.ascontiguousarray(table, np.int32) for table in tables]  # kept alive for the kernels
        self._slots, *self._addresses = (table.ctypes.data for table in self._tables)
        self._layer, self._tiles = layer, len(tiles) - 1

    @staticmethod
    def serves(layer: Layer, device: torch.device) -> bool:
        return device.type == "cpu" and has_kernels(layer.dtype) and layer.size % 16 == layer.value_size % 16 == 0

    def __call__(self, cache: Tensor, query: Tensor, key: Tensor, value: Tensor, sinks: Tensor) -> Tensor:
        layer, tokens = self._layer, query.shape[1]
        query, key, value = (heads if heads.stride(2) == 1 else heads.contiguous() for heads in (query, key, value))
        output, stored = query.new_empty(tokens, layer.heads, layer.value_size), (cache.data_ptr(), cache.stride(0))
        self._store(layer.key_heads, tokens, self._slots, *_strided(key), *_strided(value), *stored)
        tensors = (*_strided(query), *stored, sinks.data_ptr(), output.data_ptr())
        self._attend(layer.key_heads * self._tiles, self._tiles, *self._addresses, *tensors)
        return output


def _strided(heads: Tensor) -> tuple[int, ...]:
    return heads.data_ptr(), *heads.stride()[:2]


@cache
def _storer(layer: Layer) -> Kernel:
    size, value_size = layer.size, layer.value_size

    @kernel(layer.dtype)
    def keep(
        head: int,
        tokens: int,
        slots: Ints,
        key: Numbers,
        key_head: int,
        key_token: int,
        value: Numbers,
        value_head: int,
        value_token: int,
        cache: Numbers,
        cache_head: int,
    ) -> None:
        for token in range(tokens):
            entry = at(cache, head * cache_head + slots[token] * (size + value_size))
            for place in range(0, size, LANES):
                store(entry, place, load(key, head * key_head + token * key_token + place, 1))
            for place in range(0, value_size, LANES):
                store(entry, size + place, load(value, head * value_head + token * value_token + place, 1))

    return keep


@cache
def _attender(layer: Layer) -> Kernel:
    heads, group, size, value_size = layer.heads, layer.group, layer.size, layer.value_size
    scale, window, softcap = layer.scale, layer.window or _ENDLESS, layer.softcap
    in_pairs = layer.dtype == torch.bfloat16
    pack = 2 if in_pairs else 1  # numbers in a word
    depth, entry_size = size // pack, size + value_size
    turns = max(1, depth // _SUMS)  # words of a key for each entry that is fetched
    lines = -(-entry_size // (pack * LINE * turns))
    # Outputs lie in patches of `_ROWS` queries by `width` numbers, which fit in the registers.
    registers = math.gcd(value_size // LANES, _SUMS // _ROWS)
    width, patch = registers * LANES, registers * _ROWS
    query_room, key_room, value_room = depth * LANES, _KEYS * depth + LANES, _KEYS * value_size
    weight_room, output_room = _KEYS * LANES, value_size * LANES

    @kernel(layer.dtype)
    def attend(
        item: int,
        tile_count: int,
        tiles: Ints,
        owners: Ints,
        positions: Ints,
        starts: Ints,
        shared: Ints,
        paths: Ints,
        query: Numbers,
        query_head: int,
        query_token: int,
        cache: Numbers,
        cache_head: int,
        sinks: Floats,
        output: Numbers,
    ) -> None:
        head, first = item // tile_count, tiles[item % tile_count]
        lanes, entries = tiles[item % tile_count + 1] - first, at(cache, head * cache_head)
        queries, keys, values = stack(query_room), stack(key_room), stack(value_room)
        weights, outputs = stack(weight_room), stack(output_room)
        by_lane, floors, limits = stack(LANES), stack(LANES), stack(LANES)

        for lane in range(LANES):  # spare lanes repeat the last query
            token, member = divmod(first + min(lane, lanes - 1), group)
            vector = words(at(query, (head * group + member) * query_head + token * query_token))
            for word in range(depth):
                queries[word * LANES + lane] = vector[word]
            by_lane[lane], floors[lane] = sinks[head * group + member] * LOG2_E, positions[token] - window
        for place in range(0, output_room, LANES):
            store(outputs, place, zeros(1))
        highest, total = load(by_lane, 0, 1), zeros(1) + 1.0  # a running softmax, which starts with the sink

        # Each piece adds the slots that the one before it lacks, for itself and the later pieces that share them.
        for lead in range(lanes):
            piece = owners[(first + lead) // group]
            if lead and piece == owners[(first + lead - 1) // group]:
                continue
            last, common, begin, end = piece, _ENDLESS, _ENDLESS, 0
            store(limits, 0, zeros(1))
            for lane in range(lead, lanes):
                token = (first + lane) // group
                if owners[token] > last:
                    last += 1
                    common = min(common, shared[last])
                limit = min(common, positions[token] + 1)
                limits[lane], begin, end = limit, min(begin, positions[token] + 1 - window), max(end, limit)
            slots = at(paths, starts[piece])

            for block in range(max(begin, shared[piece] if lead else 0), end, _KEYS):
                for index in range(0, _KEYS, pack):
                    one = at(entries, slots[min(block + index, end - 1)] * entry_size)
                    other = at(entries, slots[min(block + index + pack - 1, end - 1)] * entry_size)
                    _copy_words(at(keys, index * depth), words(one), depth)
                    if in_pairs:
                        _copy_words(at(keys, (index + 1) * depth), words(other), depth)
                    for place in range(0, value_size, LANES):
                        own = load(one, size + place, 1)
                        own = paired(own, load(other, size + place, 1)) if in_pairs else own
                        store(values, index // pack * value_size + place, own)

                for index in range(0, _KEYS, _SUMS):
                    scores = zeros(_SUMS)
                    for word in range(depth):
                        # The next block is fetched meanwhile, a few lines at a time.
                        coming = slots[min(block + _KEYS + index + word * _SUMS // depth, end - 1)]
                        for line in range(lines):
                            prefetch(words(at(entries, coming * entry_size)), (word % turns * lines + line) * LINE)
                        key = at(keys, index * depth + word)
                        scores = add_outer(scores, load(queries, word * LANES, 1), key, depth, in_pairs)
                    store(weights, index * LANES, scores)

                before, position = highest, zeros(1) + float(block)
                for index in range(_KEYS):
                    score = _in_bits(load(weights, index * LANES, 1), scale, softcap)
                    score = where_less(position, load(limits, 0, 1), score, _HIDDEN)
                    if window < _ENDLESS:
                        score = where_less(load(floors, 0, 1), position, score, _HIDDEN)
                    store(weights, index * LANES, score)
                    highest, position = where_less(highest, score, score, highest), position + 1.0

                store(by_lane, 0, power_of_two(before - highest))
                total = total * load(by_lane, 0, 1)
                for index in range(0, _KEYS, pack):
                    weight = power_of_two(load(weights, index * LANES, 1) - highest)
                    total = total + weight
                    if in_pairs:
                        odd = power_of_two(load(weights, (index + 1) * LANES, 1) - highest)
                        total, weight = total + odd, paired(weight, odd)
                    store(weights, index // pack * LANES, weight)

                for row in range(lead - lead % _ROWS, lanes, _ROWS):
                    for place in range(0, value_size, width):
                        kept = at(outputs, place * LANES + row * width)
                        for lane in range(_ROWS):
                            store(kept, lane * width, load(kept, lane * width, registers) * by_lane[row + lane])
                        sums = load(kept, 0, patch)
                        for word in range(_KEYS // pack):
                            value = load(values, word * value_size + place, registers)
                            sums = add_outer(sums, value, at(weights, word * LANES + row), 1, in_pairs)
                        store(kept, 0, sums)

        store(by_lane, 0, 1.0 / total)
        for lane in range(lanes):
            token, member = divmod(first + lane, group)
            for place in range(0, value_size, width):
                result = load(outputs, place * LANES + lane * width, registers) * by_lane[lane]
                store(output, (token * heads + head * group + member) * value_size + place, result)

    return attend


@inlined
def _copy_words(to: Floats, source: Floats, count: int) -> None:
    """In whole registers."""
    for word in range(0, count, LANES):
        store(to, word, load(source, word, 1))


@inlined
def _in_bits(products: Vectors, scale: float, softcap: float) -> Vectors:
    """The scores, as powers of two."""
    if softcap:
        return (2.0 * sigmoid(products * (2 * scale / softcap)) - 1.0) * (softcap * LOG2_E)
    return products * (scale * LOG2_E)
