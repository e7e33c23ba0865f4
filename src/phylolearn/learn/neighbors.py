"""Nearest neighbours in which a clump of close relatives counts about once."""

import numpy as np
from scipy.spatial import KDTree

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.subset_kernel import prepare_subsets, subset_means
from phylolearn.errors import InputError, require_count
from phylolearn.learn.base import PhyloRegressor
from phylolearn.tree.tree import Tree

TIE = 1 + 1e-9
ROWS_AT_ONCE = 2_000_000


class PhyloKNeighborsRegressor(PhyloRegressor):
    """Predict from the species with the most similar predictors, counting a clump of close relatives about once.

    It takes the generalised least-squares mean of the neighbours. Distances are Euclidean, on the predictors as given,
    so scale them first.

    Parameters
    ----------
    tree : Tree or None
        Rows meet its tips by name, and it may have more species. With None, species are independent.
    model : {"lambda", "BM", "OU", "kappa", "delta", "EB"}
        The model of evolution of the residuals.
    parameter : float, optional
        Fixes the model's parameter. By default it is estimated from a linear model of the training rows.
    relatives : bool
        Add to each prediction the residual expected from the other training species. It can be changed after
        fitting. With False, `predict` takes species that are not in the tree.
    n_neighbors : int
        How many species to average. All that tie with the last of them are kept too.

    Attributes
    ----------
    parameter_ : float
        The model's parameter, as given or estimated.
    parameter_on_bound_ : bool
        Whether the estimate lies at an end of the range that was searched.
    feature_names_in_ : ndarray
        The columns of X.
    n_features_in_ : int
        Their number.

    References
    ----------
    Cover and Hart 1967, IEEE Transactions on Information Theory 13: 21-27.
    Grafen 1989, Philosophical Transactions of the Royal Society B 326: 119-157.

    Examples
    --------
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(200)
    >>> data = simulate_traits(tree, 3)
    >>> X, y = data[["x1", "x2"]], data["x1"].abs() + data["x3"] / 10
    >>> fit = PhyloKNeighborsRegressor(tree).fit(X[::2], y[::2])
    >>> fit.score(X[1::2], y[1::2]) > 0.5
    True
    """

    def __init__(
        self,
        tree: Tree | None,
        model: str = "lambda",
        parameter: float | None = None,
        relatives: bool = True,
        n_neighbors: int = 5,
    ) -> None:
        self.tree = tree
        self.model = model
        self.parameter = parameter
        self.relatives = relatives
        self.n_neighbors = n_neighbors

    def _fit_function(self, X: Floats, y: Floats, design: Design, covariance: Covariance) -> None:
        require_count("n_neighbors", self.n_neighbors)
        if self.n_neighbors > len(y):
            raise InputError(f"n_neighbors is {self.n_neighbors}, but there are only {len(y)} species.")
        if not X.shape[1]:
            raise InputError("Nearest neighbours need at least one predictor.")
        points, point_of, self._counts = np.unique(X, axis=0, return_inverse=True, return_counts=True)
        self._rows = np.argsort(point_of, kind="stable")
        self._index = KDTree(points, leafsize=32)
        self._y = y * covariance.unscale

    def _function(self, X: Floats) -> Floats:
        queries, query_of = np.unique(X, axis=0, return_inverse=True)
        sets: dict[tuple[int, ...], int] = {}
        set_of = np.array([sets.setdefault(points, len(sets)) for points in self._neighbourhoods(queries)])
        return self._means(list(sets))[set_of[query_of]]

    def _neighbourhoods(self, queries: Floats) -> list[tuple[int, ...]]:
        """For each query, the distinct training vectors that hold its neighbours."""
        asked = min(self.n_neighbors + 1, len(self._counts))
        distance, points = self._index.query(queries, k=list(range(1, asked + 1)))
        last = (self._counts[points].cumsum(axis=1) >= self.n_neighbors).argmax(axis=1)
        radius = distance[np.arange(len(queries)), last] * TIE
        within = (distance <= radius[:, None]).sum(axis=1)
        found = [row[:count] for row, count in zip(points.tolist(), within.tolist(), strict=True)]
        unsure = np.flatnonzero(within == asked)  # the tie may reach beyond what was asked for
        for query, tied in zip(unsure, self._index.query_ball_point(queries[unsure], radius[unsure]), strict=True):
            found[query] = tied
        return [tuple(sorted(row)) for row in found]

    def _means(self, sets: list[tuple[int, ...]]) -> Floats:
        covariance, n = self._covariance, len(self._y)
        subsets = prepare_subsets(covariance.lineages.right, covariance.depth)
        first_row = self._counts.cumsum() - self._counts
        all_points = np.fromiter((point for points in sets for point in points), np.int64)
        owner = np.repeat(np.arange(len(sets)), [len(points) for points in sets])
        sizes = np.bincount(owner, self._counts[all_points]).astype(np.int64)
        batch = (sizes.cumsum() // ROWS_AT_ONCE)[owner]
        means = []
        for part in np.split(np.arange(len(owner)), np.flatnonzero(np.diff(batch)) + 1):
            points = all_points[part]
            counts = self._counts[points]
            places = np.arange(counts.sum()) + np.repeat(first_row[points] - (counts.cumsum() - counts), counts)
            rows = np.sort(np.repeat(owner[part], counts) * n + self._rows[places]) % n
            ends = sizes[owner[part[0]] : owner[part[-1]] + 1].cumsum()
            means.append(subset_means(subsets, rows, ends, covariance.unscale, self._y))
        return np.concatenate(means)
