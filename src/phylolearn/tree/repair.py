"""From a tree as it is written to a rooted tree with sound branch lengths. Every change is reported."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phylolearn.arrays import Bools, Floats, Ints
from phylolearn.errors import InputError, counted, listing, unknown
from phylolearn.text import species_name
from phylolearn.tree.parse import Sketch
from phylolearn.tree.rooting import at_midpoint, at_outgroup
from phylolearn.tree.tree import Tree, depths, tip_nodes

LENGTHS = ("grafen", "equal")
DATED = 0.01  # in a dated tree, living tips differ in depth by at most this share of the height
ROUNDING = 1e-8


def repair(
    sketch: Sketch, root: str | Sequence[str] | None = None, lengths: str | None = None, used: Bools | None = None
) -> tuple[Tree, list[str]]:
    """The tree, and a sentence for each change. If only some tips are `used`, faults elsewhere stop nothing."""
    notes: list[str] = []
    length = np.append(0.0, sketch.length[1:])
    if lengths is not None:
        if lengths not in LENGTHS:
            raise unknown("Unknown lengths", lengths, LENGTHS)
        if root == "midpoint":
            raise InputError("A midpoint needs real branch lengths. Give an outgroup as `root`.")
        length = np.append(0.0, np.ones(len(length) - 1))
    elif np.isnan(length[1:]).all():
        raise InputError(
            f"The tree of {listing(sketch.labels, 3)} has no branch lengths. Use a dated tree, or make lengths up "
            "with `lengths: grafen` or `lengths: equal` (in Python, lengths='grafen')."
        )
    if used is not None and root in (None, "as_written"):  # a new root depends on all branches
        faulty = ~(length >= 0) & ~_joins(sketch, used)
        if faulty.any():
            notes.append(f"Ignored outside the species used: {counted(faulty.sum(), 'missing or negative length')}.")
        length[faulty & np.isnan(length)] = 0.0
    else:
        faulty = np.zeros(len(length), dtype=bool)
    length = _without_negatives(replace(sketch, length=length), faulty, notes)
    tree = Tree(sketch.parent, length, sketch.labels if used is None else _distinct(sketch.labels, used, notes))

    if root is None:
        _require_rooted(tree, sketch.rooted, may_be_dated=lengths is None)
    elif root == "midpoint":
        tree = at_midpoint(tree)
        notes.append("Rooted at the midpoint of its longest path.")
    elif root != "as_written":
        outgroup = [root] if isinstance(root, str) else list(root)
        tree = at_outgroup(tree, outgroup)
        notes.append(f"Rooted halfway along the branch to the outgroup {listing(outgroup)}.")
    if lengths is not None:
        tree = Tree(tree.parent, _grafen(tree) if lengths == "grafen" else np.ones(len(tree.parent)), tree.names)
        notes.append(f"The branch lengths are made up ({lengths}).")
    return tree, notes


def is_dated(parent: Ints, length: Floats) -> bool:
    """Whether all tips reach the present; or many sister tips are of exactly one age, as among fossils too."""
    tips = tip_nodes(parent)
    depth = depths(parent, length)[tips]
    if np.ptp(depth) <= DATED * depth.max():
        return True
    one, other = length[tips[:-1]], length[tips[1:]]
    sisters = (parent[tips[:-1]] == parent[tips[1:]]) & (one > 1e-3 * depth.max())
    ages = one[sisters & (np.abs(one - other) <= 1e-4 * one)]
    return len(np.unique(ages)) >= 3 and len(ages) > 0.4 * sisters.sum()


def _require_rooted(tree: Tree, rooted: bool | None, may_be_dated: bool) -> None:
    branches = int((tree.parent == 0).sum())
    doubtful = rooted is False or (rooted is None and branches > 2)
    if doubtful and not (may_be_dated and is_dated(tree.parent, tree.length)):
        sign = "is marked as unrooted" if rooted is False else f"has {branches} branches at its base"
        raise InputError(
            f"The tree looks unrooted: it {sign}, and is not dated. Give `root`: the outgroup's species, `midpoint`, "
            "or `as_written` if the root is right (in Python, root='midpoint')."
        )


def _joins(sketch: Sketch, used: Bools) -> Bools:
    """Which nodes' branches lie on a path between two of the used tips."""
    below = np.zeros(len(sketch.parent), dtype=np.int64)
    below[tip_nodes(sketch.parent)[used]] = 1
    counts, parent = below.tolist(), sketch.parent.tolist()
    for node in range(len(parent) - 1, 0, -1):
        counts[parent[node]] += counts[node]
    return (np.array(counts) > 0) & (np.array(counts) < counts[0])


def _distinct(labels: list[str], used: Bools, notes: list[str]) -> list[str]:
    """The labels, with a number added to those of unused tips that are empty or repeated."""
    names = [species_name(label) for label in labels]
    counts = Counter(names)
    faulty = [tip for tip in np.flatnonzero(~used).tolist() if not names[tip] or counts[names[tip]] > 1]
    if faulty:
        notes.append(f"Ignored: {counted(len(faulty), 'unused tip')} without a name, or with a repeated one.")
    for tip in faulty:
        names[tip] += f" (tip {tip + 1})"
    return names


def _without_negatives(sketch: Sketch, ignored: Bools, notes: list[str]) -> Floats:
    """Summary trees date each node apart, so one can be older than its parent. It is moved to its parent's age."""
    length = sketch.length
    if not (length < 0).any() or np.isnan(length).any():
        return length
    depth = depths(sketch.parent, length)
    tiny = ROUNDING * np.abs(depth).max()
    moved, parent = depth.tolist(), sketch.parent.tolist()
    for node in range(1, len(parent)):
        moved[node] = max(moved[node], moved[parent[node]])
    shift = np.array(moved) - depth
    tips = tip_nodes(sketch.parent)
    real = (length < -tiny) & ~ignored
    summary = f"{counted(real.sum(), 'negative branch length')} (down to {length[real].min(initial=0):g})"
    if real.any() and not (is_dated(sketch.parent, length) and (shift[tips][~ignored[tips]] <= tiny).all()):
        first = sketch.labels[int(np.searchsorted(tips, np.argmax(real)))]
        raise InputError(
            f"The tree has {summary}, the first on the way to {first}. Set them to zero in your tree program, or "
            "summarise the trees with common-ancestor heights."
        )
    if real.any():
        notes.append(f"The tree had {summary}. Those nodes were moved to their parents' ages; the tips keep theirs.")
    elif (rounded := (length < 0) & ~ignored).any():
        notes.append(f"Set to zero: {counted(rounded.sum(), 'branch length')} below zero by rounding.")
    return np.maximum(length + shift - shift[sketch.parent], 0)


def _grafen(tree: Tree) -> Floats:
    """Grafen's lengths: a node's age is its number of tips less one, scaled to a height of 1."""
    first, beyond = tree.tip_ranges()
    age = (beyond - first - 1) / max(len(tree) - 1, 1)
    return age[tree.parent] - age
