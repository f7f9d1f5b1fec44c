"""The fragments of greatest weight in a model, of the exponentially many that it holds.

A fragment's weight is the sum, over its occurrences, of the tree's coefficient times the
occurrence's value as a feature. Fragments grow a step at a time, only ever to the right or
below, so that each is met once. The most promising grows first, and the search ends when no
descendant of any can beat those found.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk.arrays import Floats, Integers
from structk.brackets import label_text, write_tree
from structk.errors import warn

#: None, or a tuple whose last member is a chain: a list whose tail is shared.
Chain: TypeAlias = Any
#: Its weight; the most that the weight can come to by growing; the nodes that it has taken, as a
#: chain; and whatever says where it may grow.
Occurrence: TypeAlias = tuple[float, float, Chain, Any]

#: Occurrences that one search may look at.
MAX_OCCURRENCES = 5_000_000


class Search:
    """Best-first search. A subclass says what the smallest fragments are, and how they grow."""

    def __init__(self, forest: Forest, labels: KeyTable) -> None:
        self.forest, self.table = forest, labels
        self.labels: list[int] = np.asarray(forest.labels).tolist()
        self.sizes: list[int] = np.asarray(forest.sizes).tolist()
        self.subtrees: list[int] = np.asarray(forest.subtrees).tolist()

    def seed(self, node: int, weight: float) -> Iterator[tuple[Hashable, Occurrence]]:
        """The smallest fragment at a node, with a key that tells it from other fragments."""
        raise NotImplementedError

    def grow(self, occurrence: Occurrence) -> Iterator[tuple[Hashable, Occurrence]]:
        """Each occurrence one step larger, with a key that tells the steps apart."""
        raise NotImplementedError

    def shown(self, taken: list[int]) -> set[int]:
        """The nodes of a fragment."""
        return set(taken)

    def children(self, node: int) -> Iterator[int]:
        child = node + 1
        while child < node + self.sizes[node]:
            yield child
            child += self.sizes[child]

    def best(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        """The n fragments of greatest weight, or as many as have a positive one."""
        by_node = np.repeat(coefficients, np.diff(self.forest.offsets))
        weights = np.bincount(self.forest.subtrees, by_node).tolist()
        tops = zip(np.asarray(self.forest.tops).tolist(), weights, strict=True)
        steps: Iterable[tuple[Hashable, Occurrence]]
        steps = (step for top, weight in tops if weight for step in self.seed(top, weight))
        found: list[tuple[float, int, Chain]] = []
        waiting: list[tuple[float, int, list[Occurrence]]] = []
        order, floor, budget = count(), 0.0, MAX_OCCURRENCES + len(weights)
        while n > 0:
            fragments = defaultdict(list)
            for key, occurrence in steps:
                fragments[key].append(occurrence)
                budget -= 1
                if budget < 0:
                    warn("the search for fragments was cut short, so larger ones may be missing")
                    return self.listed(found)
            for occurrences in fragments.values():
                weight = sum(occurrence[0] for occurrence in occurrences)
                if weight > floor:
                    heapq.heappush(found, (weight, -next(order), occurrences[0][2]))
                    if len(found) > n:
                        heapq.heappop(found)
                    floor = found[0][0] if len(found) == n else 0.0
                bound = sum(occurrence[1] for occurrence in occurrences if occurrence[1] > 0)
                if bound > floor:
                    heapq.heappush(waiting, (-bound, next(order), occurrences))
            if not waiting or -waiting[0][0] <= floor:
                break
            steps = (step for parent in heapq.heappop(waiting)[2] for step in self.grow(parent))
        return self.listed(found)

    def listed(self, found: list[tuple[float, int, Chain]]) -> list[tuple[str, float]]:
        return [(self.text(taken), weight) for weight, _, taken in sorted(found, reverse=True)]

    def text(self, chain: Chain) -> str:
        taken = []
        while chain is not None:
            node, chain = chain
            taken.append(node)
        nodes = sorted(self.shown(taken))
        parents: list[int] = []
        for place, node in enumerate(nodes):
            parent = place - 1
            while parent >= 0 and node >= nodes[parent] + self.sizes[nodes[parent]]:
                parent = parents[parent]
            parents.append(parent)
        return write_tree([label_text(self.table, self.labels[node]) for node in nodes], parents)


class SubsetSearch(Search):
    """Each production of a fragment multiplies its value by the root of the decay."""

    def __init__(self, forest: Forest, labels: KeyTable, keys: Integers, decay: float) -> None:
        super().__init__(forest, labels)
        self.productions: list[int] = keys[np.asarray(forest.subtrees)].tolist()
        self.step = math.sqrt(decay)

    def seed(self, node: int, weight: float) -> Iterator[tuple[Hashable, Occurrence]]:
        if self.productions[node] >= 0:
            yield self.productions[node], self.take(node, weight, None, None)

    def grow(self, occurrence: Occurrence) -> Iterator[tuple[Hashable, Occurrence]]:
        weight, _, taken, frontier = occurrence
        place = 0
        while frontier is not None:
            node, frontier = frontier
            if self.sizes[node] > 1:
                yield (place, self.productions[node]), self.take(node, weight, taken, frontier)
            place += 1

    def take(self, node: int, weight: float, taken: Chain, frontier: Chain) -> Occurrence:
        for child in reversed(list(self.children(node))):
            frontier = child, frontier
        return weight * self.step, weight * self.step**2, (node, taken), frontier

    def shown(self, taken: list[int]) -> set[int]:
        return {*taken, *(child for node in taken for child in self.children(node))}


class PartialSearch(Search):
    """A fragment's value has a factor for each node, for each tip and for each skipped child.

    An occurrence keeps its weight without the last tip's factor, and its rightmost path. Each
    link of that holds a node, the first of its children that may still be taken, how many have
    been, and the most that growing at the links above can multiply the weight by.
    """

    def __init__(
        self,
        forest: Forest,
        labels: KeyTable,
        decay: float,
        depth_decay: float,
        terminal_factor: float,
        cap: int,
    ) -> None:
        super().__init__(forest, labels)
        self.decay, self.step, self.cap = decay, math.sqrt(depth_decay), cap
        self.leaf_tip = decay * math.sqrt(terminal_factor)
        # For each distinct subtree, the most that what is taken below its top can multiply a
        # weight by; and the same for what is taken after each of its children.
        self.below = [0.0] * forest.n_subtrees
        self.after: list[list[float]] = [[] for _ in range(forest.n_subtrees)]
        for top in sorted(np.asarray(forest.tops).tolist(), key=self.sizes.__getitem__):
            self.bound(top)

    def tip(self, node: int) -> float:
        return self.decay if self.sizes[node] > 1 else self.leaf_tip

    def bound(self, node: int) -> None:
        # Children with one label are occurrences of one fragment, so their values add up.
        after, best_next = [], 0.0
        near: dict[int, tuple[float, int]] = {}
        anywhere: dict[int, float] = defaultdict(float)
        for place, child in enumerate(reversed(list(self.children(node)))):
            after.append(max(1.0, best_next))
            label, value = self.labels[child], self.step * self.below[self.subtrees[child]]
            value *= after[-1]
            anywhere[label] += value
            later, later_place = near.get(label, (0.0, place))
            near[label] = value + later * self.decay ** (place - later_place), place
            best_next = max(best_next * self.decay, near[label][0])
        self.after[self.subtrees[node]] = after[::-1]
        self.below[self.subtrees[node]] = max([self.tip(node), *anywhere.values()])

    def seed(self, node: int, weight: float) -> Iterator[tuple[Hashable, Occurrence]]:
        yield self.labels[node], self.take(node, weight, None, 1.0, None)

    def grow(self, occurrence: Occurrence) -> Iterator[tuple[Hashable, Occurrence]]:
        closed, _, taken, (weight, path) = occurrence
        level = 0
        while path is not None:
            node, child, place, n_taken, above, path = path
            while child < node + self.sizes[node] and n_taken < self.cap:
                following = child + self.sizes[child]
                link = node, following, place + 1, n_taken + 1, above, path
                beside = above * self.after[self.subtrees[node]][place]
                yield (level, self.labels[child]), self.take(child, weight, taken, beside, link)
                child, place = following, place + 1
                if n_taken:
                    weight *= self.decay
            weight, level = closed, level + 1

    def take(self, node: int, weight: float, taken: Chain, above: float, path: Chain) -> Occurrence:
        weight *= self.step
        bound = weight * self.below[self.subtrees[node]] * above
        path = node, node + 1, 0, 0, above, path
        return weight * self.tip(node), bound, (node, taken), (weight, path)
