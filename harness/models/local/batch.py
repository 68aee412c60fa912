"""A step's pieces as one unpadded sequence of tokens."""

import itertools
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .prefix_tree import common_length
from .row import Piece


class Batch:
    def __init__(self, pieces: list[Piece]) -> None:
        # In this order, pieces that share a prefix are neighbours.
        self.pieces = sorted(pieces, key=lambda piece: piece.slots.tobytes())
        self.counts = np.array([len(piece.tokens) for piece in self.pieces])
        self.firsts = self.counts.cumsum() - self.counts  # each piece's first token
        self.lengths = np.array([len(piece.slots) for piece in self.pieces])
        self.paths = np.concatenate([piece.slots for piece in self.pieces])
        self.path_starts = self.lengths.cumsum() - self.lengths

        self.tokens = [token for piece in self.pieces for token in piece.tokens]
        self.owners, self.positions = spread(self.lengths - self.counts, self.counts)
        self.slots = self.paths[self.path_starts[self.owners] + self.positions]
        ends = dict(zip(self.pieces, (self.firsts + self.counts).tolist(), strict=True))
        self.wanted = [index for piece in pieces for index in range(ends[piece] - piece.logits, ends[piece])]

    @cached_property
    def shared(self) -> list[int]:
        """For each piece, how many of its slots equal those of the one before."""
        return [0, *(common_length(before.slots, piece.slots) for before, piece in itertools.pairwise(self.pieces))]


def spread(starts: ArrayLike, counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The members of many ranges, one range after another: the range of each, and its value."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]
