"""A step's pieces as one unpadded sequence of tokens."""

import itertools

import numpy as np

from .prefix_tree import common_length
from .row import Piece


class Batch:
    def __init__(self, pieces: list[Piece]) -> None:
        # In this order, pieces that share a prefix are neighbours.
        self.pieces = sorted(pieces, key=lambda piece: piece.slots.tobytes())
        pairs = itertools.pairwise(self.pieces)
        self.shared = [0, *(common_length(before.slots, piece.slots) for before, piece in pairs)]
        self.ends = list(itertools.accumulate(len(piece.tokens) for piece in self.pieces))

        self.tokens = [token for piece in self.pieces for token in piece.tokens]
        self.owners = np.repeat(np.arange(len(pieces)), [len(piece.tokens) for piece in self.pieces])
        self.positions = np.concatenate([np.arange(len(p.slots) - len(p.tokens), len(p.slots)) for p in self.pieces])
        self.slots = np.concatenate([piece.slots[-len(piece.tokens) :] for piece in self.pieces])
        self.wanted = [
            index for piece, end in zip(self.pieces, self.ends, strict=True) for index in range(end - piece.logits, end)
        ]
