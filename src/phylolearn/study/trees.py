"""The tree or trees that a study names, cut down to its species."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from phylolearn.errors import InputError
from phylolearn.io.notes import Note
from phylolearn.study.settings import TreeFile
from phylolearn.text import species_names
from phylolearn.tree.parse import Sketch
from phylolearn.tree.read import naming, one_sketch, sketches
from phylolearn.tree.repair import DATED, repair
from phylolearn.tree.tree import Tree

DEFAULT_TREES = 100


def written_trees(spec: TreeFile, most: int | None = None) -> list[Sketch]:
    """The study's trees as they are written, and one more if there are more than it asks for by default."""
    if spec.name is not None:
        return [one_sketch(spec.path, spec.name, spec.encoding)]
    found = sketches(spec.path, most or spec.first or DEFAULT_TREES + 1, spec.skip, spec.encoding)
    if most is None and len(found) < (spec.first or 0):
        raise InputError(f"`first` asks for {spec.first} trees, but {spec.path} gives {len(found)}.")
    return found


def study_trees(
    spec: TreeFile, written: list[Sketch], species: Mapping[str, str]
) -> tuple[Tree, list[Tree], list[Note]]:
    """The whole first tree; the trees of height 1, with `species` for each tip's name; and what was done to them."""
    notes = []
    if spec.first is None and len(written) > DEFAULT_TREES:
        written = written[:DEFAULT_TREES]
        notes.append(f"Only the first {DEFAULT_TREES} trees are used. Give `first` for more, and `skip` for a burn-in.")
    wholes, trees, repairs = [], [], Counter[str]()
    for number, sketch in enumerate(written, 1):
        with naming(spec.path if len(written) == 1 else f"{spec.path}, tree {spec.skip + number}"):
            used = np.array([label in species for label in species_names(sketch.labels)])
            whole, changes = repair(sketch, spec.root, spec.lengths, used)
            pruned = whole.prune(species).rescale()
        wholes += [whole] if number == 1 else []
        trees.append(Tree(pruned.parent, pruned.length, [species[tip] for tip in pruned.names]))
        repairs.update(changes)
    for change, count in repairs.items():
        notes.append(change if len(written) == 1 else f"In {count} of {len(written)} trees: {change}")
    if len(trees) > 1 and all(_same(trees[0], tree) for tree in trees[1:]):
        notes.append(f"The {len(trees)} trees are the same for these species, and count as one.")
        trees = trees[:1]
    if np.ptp(trees[0].depth[trees[0].tips]) > DATED:
        notes.append("The tips are not all of one age, so species far from the root are expected to vary more.")
    return wholes[0], trees, [Note("tree", "the tree", "noted", text) for text in notes]


def _same(one: Tree, other: Tree) -> bool:
    same_shape = one.names == other.names and np.array_equal(one.parent, other.parent)
    return same_shape and np.allclose(one.length, other.length, rtol=0, atol=1e-9)
