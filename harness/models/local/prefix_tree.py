"""Which slot of the key-value cache holds which token: a radix tree over a fixed number of slots."""

import itertools
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
_LEAST_EVICTED = 128  # slots at a time, so that decoding does not search for a victim at every step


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
        self.written = np.zeros(capacity, bool)  # whether a slot has its keys and values yet
        self._free = list(range(capacity - 1, -1, -1))
        self._root = Node(np.empty(0, np.int32), np.empty(0, np.int32), None)
        self._nodes: list[Node] = []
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
        while len(self._free) < count:
            self._evict(max(count - len(self._free), _LEAST_EVICTED))
        return np.array([self._free.pop() for _ in range(count)], np.int32)

    def _evict(self, count: int) -> None:
        leaf = min((node for node in self._nodes if not node.children and not node.holders), key=lambda n: n.used)
        self._deallocate(leaf.slots[-count:])
        if count < len(leaf.slots):
            leaf.tokens, leaf.slots = leaf.tokens[:-count], leaf.slots[:-count]
        else:
            assert leaf.parent is not None
            del leaf.parent.children[int(leaf.tokens[0])]
            self._nodes.remove(leaf)

    def _deallocate(self, slots: Ints) -> None:
        self.written[slots] = False
        self._free += slots[::-1].tolist()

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
        self._nodes.append(node)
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
