"""Give a tree a new root."""

from collections.abc import Sequence

import numpy as np

from phylolearn.arrays import Floats
from phylolearn.errors import InputError, listing
from phylolearn.text import species_names
from phylolearn.tree.names import match
from phylolearn.tree.tree import Tree


def at_outgroup(tree: Tree, outgroup: Sequence[str]) -> Tree:
    """Rooted halfway along the branch that parts these species from all others."""
    tree = tree.prune(tree.names)  # no node with a single child
    names = list(dict.fromkeys(species_names(outgroup)))
    matches = match(names, tree.names)
    for row, why in matches.ambiguous.items():
        raise InputError(f"The outgroup {names[row]} {why}. Give `root` as the tree spells it.")
    tips = [tree.names[place] if place >= 0 else name for name, place in zip(names, matches.places, strict=True)]
    chosen = np.unique(tree.find(tips))
    first, beyond = tree.tip_ranges()
    inside = np.searchsorted(chosen, beyond) - np.searchsorted(chosen, first)
    size = beyond - first
    is_outgroup = (inside == size) & (size == len(chosen))
    is_ingroup = (inside == 0) & (size == len(tree) - len(chosen))
    nodes = np.flatnonzero((is_outgroup | is_ingroup)[1:]) + 1
    if not len(nodes):
        raise InputError(f"No branch parts the outgroup ({listing(outgroup)}) from the other species.")
    # Two nodes qualify if the old root lies on that branch.
    longest = nodes[np.argmax(tree.length[nodes])]
    return _rooted_above(tree, int(longest), float(tree.length[nodes].sum() / 2))


def at_midpoint(tree: Tree) -> Tree:
    """Rooted halfway along the longest path between two tips."""
    tree = tree.prune(tree.names)
    node = int(tree.tips[np.argmax(tree.depth[tree.tips])])  # that path ends at the deepest tip
    distance: Floats = tree.depth[node] + tree.depth - 2 * tree.depth[tree.common_ancestors_with(node)]
    middle = max(tree.depth[node] - distance.max() / 2, 0)
    while tree.parent[node] > 0 and tree.depth[tree.parent[node]] > middle:
        node = int(tree.parent[node])
    return _rooted_above(tree, node, float(tree.depth[node] - middle))


def _rooted_above(tree: Tree, node: int, distance: float) -> Tree:
    """The tree with its root on the branch above a node, at that distance from it."""
    size = len(tree.parent)
    parent, length = [*tree.parent.tolist(), -1], [*tree.length.tolist(), 0.0]
    # Turn round every branch from there to the old root.
    below, above, carried = size, parent[node], max(length[node] - distance, 0.0)
    parent[node], length[node] = size, distance
    while above >= 0:
        next_above, next_carried = parent[above], length[above]
        parent[above], length[above] = below, carried
        below, above, carried = above, next_above, next_carried

    children: list[list[int]] = [[] for _ in parent]
    for child in range(size):
        children[parent[child]].append(child)
    order, pending = [], [size]
    while pending:
        order.append(pending.pop())
        pending += reversed(children[order[-1]])
    names = dict(zip(tree.tips.tolist(), tree.names, strict=True))
    turned = Tree(
        np.argsort(order)[np.array(parent)[order]], np.array(length)[order], [names[n] for n in order if n in names]
    )
    return turned.prune(turned.names)  # the old root may have one child left
