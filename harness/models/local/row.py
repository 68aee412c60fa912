"""One prompt of a running job, and the cache slots of its tokens."""

import sys
from dataclasses import dataclass

import numpy as np

from .prefix_tree import Ints, PrefixTree


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive tokens of one row that go through the model in one step."""

    tokens: list[int]
    slots: Ints  # of the whole row, up to the last of these tokens
    logits: int  # for how many of the last tokens
    is_long: bool = False  # past the switch of LongRoPE


@dataclass(frozen=True)
class Layout:
    """How rows lie in the cache."""

    capacity: int
    grain: int = 1  # a reply takes its slots this many at a time, so that they are consecutive
    switch: int = sys.maxsize  # a longer row has other keys for the same tokens

    def key(self, tokens: list[int]) -> Ints:
        """Under which a row with these tokens holds all but the last in the tree."""
        ids = np.array(tokens[:-1], np.int32)
        return ~ids if len(tokens) > self.switch else ids

    def slots_for(self, tokens: int, most: int) -> int:
        return min(tokens + -tokens % self.grain, most)


class Row:
    """The prompt's last token is always computed, for its logits. All before it is shared through the tree."""

    def __init__(self, tree: PrefixTree, layout: Layout, prompt: list[int], max_tokens: int) -> None:
        self.tokens = list(prompt)
        self.computed = 0
        self._tree, self._layout, self._is_long = tree, layout, len(prompt) > layout.switch
        self._node, shared = tree.hold(layout.key(prompt))
        self._shared = self._allocated = len(shared)
        self._slots = np.concatenate([shared, np.empty(max_tokens, np.int32)])
        self._allocate(self._shared + 1)  # now, so that the reply's slots follow the prompt's

    @property
    def prefilled(self) -> bool:
        return self.computed >= self._shared

    @property
    def written(self) -> int:
        """Tokens generated since the row began."""
        return len(self.tokens) - 1 - self._shared

    @property
    def until_switch(self) -> int:
        """How many more tokens it can read with the keys that it has."""
        return sys.maxsize if self._is_long else self._layout.switch - len(self.tokens) + 1

    def claim(self, budget: int) -> int:
        """Take on up to `budget` prompt tokens that no other row has computed, and say how many."""
        if self.prefilled:
            return 0
        missing = np.flatnonzero(~self._tree.written[self._slots[: self._shared]])
        start = int(missing[0]) if len(missing) else self._shared
        self.computed = min(start + budget, self._shared)
        # A layer writes all of a step's keys before it reads any, so later rows can use these at once.
        self._tree.written[self._slots[start : self.computed]] = True
        return self.computed - start

    def piece(self, claimed: int, draft: list[int] | None) -> Piece:
        """The claimed tokens and, unless `draft` is None, the newest token and the draft after it."""
        decoding = [] if draft is None else [self.tokens[-1], *draft]
        end = self.computed + len(decoding)
        self._allocate(end)
        tokens = self.tokens[self.computed - claimed : self.computed] + decoding
        return Piece(tokens, self._slots[:end], len(decoding), self._is_long)

    def extend(self, chosen: list[int]) -> None:
        self.tokens += chosen
        self.computed = len(self.tokens) - 1

    def release(self) -> None:
        own = np.array(self.tokens[self._shared : self.computed], np.int32)
        self._tree.release(self._node, ~own if self._is_long else own, self._slots[self._shared : self._allocated])

    def _allocate(self, end: int) -> None:
        if end > self._allocated:
            enough = self._shared + self._layout.slots_for(end - self._shared, len(self._slots) - self._shared)
            self._slots[self._allocated : enough] = self._tree.allocate(enough - self._allocated)
            self._allocated = enough
