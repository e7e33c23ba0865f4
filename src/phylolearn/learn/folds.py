"""Cross-validation folds of whole clades."""

import heapq
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from phylolearn.arrays import Ints
from phylolearn.errors import InputError, require_count
from phylolearn.stats.rows import tip_order
from phylolearn.tree.clades import Clades
from phylolearn.tree.tree import Tree

SPREAD = 0.25  # the largest and smallest folds may differ by this share of the mean size


class CladeKFold(BaseCrossValidator):
    """Cross-validation that holds out whole clades, for scikit-learn's `cv` argument.

    It asks how well a model predicts species without close relatives in the training set. The clades are the largest
    that can be dealt into folds whose sizes differ by at most a quarter of their mean, or by one species. The folds
    depend on the tree and the set of species alone, not on the order of the rows.

    Parameters
    ----------
    tree : Tree
        Rows meet its tips by name, and it may have more species.
    n_splits : int
        The number of folds, at least 2.

    Attributes
    ----------
    tree : Tree
    n_splits : int
        As given.

    References
    ----------
    Roberts and others 2017, Ecography 40: 913-929.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from phylolearn import PGLS, simulate_traits, simulate_tree
    >>> tree = simulate_tree(64, "balanced")
    >>> data = simulate_traits(tree, 2)
    >>> folds = CladeKFold(tree, n_splits=4)
    >>> [len(test) for train, test in folds.split(data)]
    [16, 16, 16, 16]
    >>> cross_val_score(PGLS(tree), data[["x1"]], data["x2"], cv=folds).shape
    (4,)
    """

    def __init__(self, tree: Tree, n_splits: int = 5) -> None:
        self.tree = tree
        self.n_splits = n_splits

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds. The arguments are ignored."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """For each fold, the positions in X of the training rows and of the test rows. Only the index of X counts."""
        check_consistent_length(X, y, groups)
        require_count("n_splits", self.n_splits, 2)
        if self.tree is None:
            raise InputError("CladeKFold needs a tree. For independent species use KFold.")
        order, lineages = tip_order(self.tree, X)
        n = len(order)
        if n < self.n_splits:
            raise InputError(f"{n} species cannot fill {self.n_splits} folds.")
        clades = Clades(self.tree, lineages.tips)
        largest = int(n / self.n_splits * (1 + SPREAD))
        while True:
            sizes = clades.sizes_up_to(largest)
            folds = np.repeat(_deal(sizes, self.n_splits), sizes)
            counts = np.bincount(folds, minlength=self.n_splits)
            if counts.min() > 0 and np.ptp(counts) <= max(SPREAD * n / self.n_splits, 1):
                break
            largest = max(min(int(sizes.max()) - 1, int(0.95 * largest)), 1)
        fold_of_row = folds[np.argsort(order)]
        for fold in range(self.n_splits):
            yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)


def _deal(sizes: Ints, n_folds: int) -> Ints:
    """Each clade's fold: from the largest down, a clade joins the emptiest fold."""
    folds = np.empty(len(sizes), dtype=np.int64)
    emptiest = [(0, fold) for fold in range(n_folds)]
    order = np.argsort(-sizes, kind="stable")
    for clade, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        count, folds[clade] = emptiest[0]
        heapq.heapreplace(emptiest, (count + size, emptiest[0][1]))
    return folds
