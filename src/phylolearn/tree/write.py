"""Trees written as Newick."""

import re
from pathlib import Path

from phylolearn.tree.repair import is_dated
from phylolearn.tree.tree import Tree


def newick(tree: Tree) -> str:
    labels = dict(zip(tree.tips.tolist(), map(_label, tree.names), strict=True))
    length = tree.length.tolist()
    parts: list[str] = []
    unclosed: list[int] = []
    for node, above in enumerate([*tree.parent.tolist(), -1]):
        while unclosed and unclosed[-1] != above:
            closed = unclosed.pop()
            parts.append(f"):{length[closed]!r}" if closed else ")")
        if node == len(length):
            break
        if node != above + 1:
            parts.append(",")
        if node in labels:
            parts.append(f"{labels[node]}:{length[node]!r}")
        else:
            parts.append("(")
            unclosed.append(node)
    return "".join(parts) + ";"


def _label(name: str) -> str:
    bare = name.replace(" ", "_")
    return bare if re.fullmatch(r"[\w.]+", bare) else "'" + name.replace("'", "''") + "'"


def write_tree(tree: Tree, path: str | Path) -> None:
    """Write a tree as Newick, with branch lengths that read back exactly.

    Parameters
    ----------
    tree : Tree
    path : str or Path
        The file to write. A tree that could be taken for unrooted is marked [&R].

    Returns
    -------
    None

    References
    ----------
    Felsenstein 2004, Inferring Phylogenies, chapter 35.

    Examples
    --------
    >>> from phylolearn import read_tree, simulate_tree
    >>> write_tree(simulate_tree(8), "eight.nwk")
    >>> read_tree("eight.nwk")
    Tree(8 tips, height 1)
    """
    doubtful = (tree.parent == 0).sum() > 2 and not is_dated(tree.parent, tree.length)
    Path(path).write_text(f"{'[&R] ' if doubtful else ''}{newick(tree)}\n", encoding="utf-8")
