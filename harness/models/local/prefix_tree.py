"""Which slot of the key-value cache holds which token: a radix tree over a fixed number of slots."""

import heapq
import itertools
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
_RESTOCKS = 64  # to go through the whole cache


@dataclass(eq=False)
class Node:
    tokens: Ints
    slots: Ints
    parent: "Node | None"
    children: "dict[int, Node]" = field(default_factory=dict)  # by first token
    holders: int = 0  # running rows whose path includes this node
    used: int = 0


def common_length(first: Ints, second: Ints) -> int:
    length = min(len(first), len(second))
    differences = np.flatnonzero(first[:length] != second[:length])
    return int(differences[0]) if len(differences) else length


class PrefixTree:
    """A prompt enters before it is computed, so requests that arrive together share their common prefix."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held = 0  # slots in nodes that cannot be evicted
        self.restocks = 0  # the only times that anything is evicted
        self.written = np.zeros(capacity, bool)  # whether a slot has its keys and values yet
        self._free = np.ones(capacity, bool)
        self._stock = np.empty(0, np.int32)  # free slots, in the order that they are handed out
        self._root = Node(np.empty(0, np.int32), np.empty(0, np.int32), None)
        self._nodes: dict[Node, None] = {}
        self._clock = itertools.count(1)

    def look_up(self, tokens: Ints) -> tuple[int, int]:
        """How many leading tokens are present, and how many of those are held. Counts as a use."""
        node, present, held, now = self._root, 0, 0, next(self._clock)
        while present < len(tokens) and (child := node.children.get(int(tokens[present]))):
            length = common_length(child.tokens, tokens[present:])
            node = self._split(child, length)
            node.used = now
            present += length
            held += length if node.holders else 0
        return present, held

    def hold(self, tokens: Ints) -> tuple[Node, Ints]:
        """Give every token a slot, and keep them all until `release` is called with the node."""
        node, present = self._descend(self._root, tokens)
        self._count_holder(node, +1)
        if present < len(tokens):
            node = self._attach(node, tokens[present:], self.allocate(len(tokens) - present))
            node.holders = 1
            self.held += len(node.slots)
        return node, np.concatenate([step.slots for step in reversed(self._path(node))])

    def release(self, node: Node, tokens: Ints, slots: Ints) -> None:
        """Keep `tokens`, computed after the held ones in the first of the allocated `slots`; free the rest."""
        end, present = self._descend(node, tokens)
        if present < len(tokens):
            end = self._attach(end, tokens[present:], slots[present : len(tokens)])
            self.written[end.slots] = True
        self._deallocate(slots[:present])
        self._deallocate(slots[len(tokens) :])
        self._count_holder(node, -1)
        now = next(self._clock)
        for step in self._path(end):
            step.used = now

    def allocate(self, count: int) -> Ints:
        """Slots outside the tree. The caller makes sure that enough are not held."""
        if len(self._stock) < count:
            self._restock(count + self.capacity // _RESTOCKS)
        slots, self._stock = self._stock[:count], self._stock[count:]
        self._free[slots] = False
        return slots

    def _restock(self, count: int) -> None:
        """With the longest runs of free slots. The shortest are left until their neighbours are free too."""
        self.restocks += 1
        self._evict(count + self.capacity // _RESTOCKS - int(np.count_nonzero(self._free)))
        edges = np.flatnonzero(np.diff(self._free, prepend=False, append=False)).reshape(-1, 2)
        runs = edges[(edges[:, 0] - edges[:, 1]).argsort(kind="stable")]
        enough = runs[: 1 + np.diff(runs).cumsum().searchsorted(count)]
        self._stock = np.concatenate([np.arange(*run, dtype=np.int32) for run in enough])

    def _evict(self, count: int) -> None:
        """Up to `count` slots, from the ends of the least recently used leaves."""
        if count <= 0:
            return
        ties = itertools.count()
        leaves = [(node.used, next(ties), node) for node in self._nodes if not node.children and not node.holders]
        heapq.heapify(leaves)
        while count > 0 and leaves:
            *_, leaf = heapq.heappop(leaves)
            self._deallocate(leaf.slots[-count:])
            if count < len(leaf.slots):
                leaf.tokens, leaf.slots = leaf.tokens[:-count], leaf.slots[:-count]
                return
            count -= len(leaf.slots)
            parent = leaf.parent
            assert parent is not None
            del parent.children[int(leaf.tokens[0])], self._nodes[leaf]
            if parent in self._nodes and not parent.children and not parent.holders:
                heapq.heappush(leaves, (parent.used, next(ties), parent))

    def _deallocate(self, slots: Ints) -> None:
        self.written[slots], self._free[slots] = False, True

    def _descend(self, node: Node, tokens: Ints) -> tuple[Node, int]:
        present = 0
        while present < len(tokens) and (child := node.children.get(int(tokens[present]))):
            node = self._split(child, common_length(child.tokens, tokens[present:]))
            present += len(node.tokens)
        return node, present

    def _split(self, node: Node, length: int) -> Node:
        """The node that ends `length` tokens into this one."""
        if length == len(node.tokens):
            return node
        assert node.parent is not None
        head = self._attach(node.parent, node.tokens[:length], node.slots[:length])
        head.holders, head.used = node.holders, node.used
        node.tokens, node.slots, node.parent = node.tokens[length:], node.slots[length:], head
        head.children[int(node.tokens[0])] = node
        return head

    def _attach(self, parent: Node, tokens: Ints, slots: Ints) -> Node:
        parent.children[int(tokens[0])] = node = Node(tokens.copy(), slots.copy(), parent)
        self._nodes[node] = None
        return node

    def _count_holder(self, node: Node, change: int) -> None:
        for step in self._path(node):
            self.held -= len(step.slots) if step.holders else 0
            step.holders += change
            self.held += len(step.slots) if step.holders else 0

    @staticmethod
    def _path(node: Node) -> list[Node]:
        path = [node]
        while path[-1].parent is not None:
            path.append(path[-1].parent)
        return path
