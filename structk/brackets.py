"""Trees as bracketed text, as flat lists and as nltk.Tree, without recursion."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import Any

from structk._ext.brackets import (
    BracketError,
    TreeReader,
    check_tree,
    escape,
    top_level,
    unescape,
)
from structk._ext.keys import KeyTable

__all__ = [
    "BracketError",
    "check_tree",
    "escape",
    "flatten",
    "is_nltk_tree",
    "label_text",
    "split_trees",
    "to_text",
    "unescape",
    "write_tree",
]


def split_trees(text: str) -> list[tuple[int, str]]:
    r"""The top-level trees of a text, each with the line (from 1) on which it starts.

    A text that isn't just trees is cut before each line that starts with a bracket, so that a
    fault stays in its own piece, which `check_tree` will refuse.

    >>> split_trees("(A\n  b) (C d)\n(E f\n(G h)")
    [(1, '(A\n  b)'), (2, '(C d)'), (3, '(E f\n'), (4, '(G h)')]
    """
    if (trees := top_level(text)) is not None:
        return [(line + 1, tree) for line, tree in trees]
    pieces, first = [], 1
    for piece in re.split(r"(?<=\n)(?=\()", text):
        trees = top_level(piece)
        pieces += [
            (first + line, tree) for line, tree in ([(0, piece)] if trees is None else trees)
        ]
        first += piece.count("\n")
    return pieces


def flatten(tree: Any) -> tuple[list[str], list[int]]:
    """Each node's label and parent (-1 for the root), in pre-order. Words are nodes.

    >>> flatten("( (NP (D a)(N (dog))) )")
    (['NP', 'D', 'a', 'N', 'dog'], [-1, 0, 1, 0, 3])
    """
    table = KeyTable()
    reader = TreeReader(table)
    reader.add(to_text(tree))
    labels, parents, _ = reader.arrays()
    names = [label_text(table, i) for i in range(len(table))]
    return [names[label] for label in labels.tolist()], parents.tolist()


def label_text(table: KeyTable, number: int) -> str:
    """A label that a TreeReader has numbered."""
    return table[number].decode("utf-8", "surrogatepass")


def write_tree(labels: Sequence[str], parents: Sequence[int]) -> str:
    """The text of a tree whose nodes are given in pre-order: the inverse of `flatten`.

    >>> write_tree(["NP", "D", "a", "N", "dog"], [-1, 0, 1, 0, 3])
    '(NP (D a) (N dog))'
    """
    pieces: list[str] = []
    path = [-1]
    for node, (label, parent) in enumerate(zip(labels, parents, strict=True)):
        while path[-1] != parent:
            path.pop()
            pieces.append(")")
        is_leaf = node + 1 == len(parents) or parents[node + 1] != node
        # A bare word after an unlabelled bracket would be read as its label.
        if is_leaf and node and label and labels[parent]:
            pieces.append(f" {escape(label)}")
        else:
            pieces.append(f" ({escape(label)}")
            path.append(node)
    return "".join(pieces)[1:] + ")" * (len(path) - 1)


def is_nltk_tree(item: Any) -> bool:
    module = sys.modules.get("nltk.tree")  # whoever holds such a tree has imported it
    return module is not None and isinstance(item, module.Tree)


def to_text(tree: Any) -> str:
    """A bracketed string as it is, or the text of an nltk.Tree of any depth."""
    if isinstance(tree, str):
        return str(tree)
    if not is_nltk_tree(tree):
        raise BracketError(
            f"expected a bracketed string or an nltk.Tree, not {type(tree).__name__}"
        )
    labels: list[str] = []
    parents: list[int] = []
    path: dict[int, int] = {}  # the open nodes' numbers, by identity
    pending = [(tree, -1)]
    while pending:
        node, parent = pending.pop()
        parents.append(parent)
        if not isinstance(node, str) and is_nltk_tree(node):
            while path and next(reversed(path.values())) != parent:
                path.popitem()
            if id(node) in path:
                raise BracketError("the tree contains itself")
            path[id(node)] = len(labels)
            pending += [(child, len(labels)) for child in reversed(node)]
            node = node.label()
        # nltk leaves escapes in its labels, and prints a chunker's (word, tag) as word/tag.
        labels.append(unescape("/".join(map(str, node)) if isinstance(node, tuple) else str(node)))
    return write_tree(labels, parents)
