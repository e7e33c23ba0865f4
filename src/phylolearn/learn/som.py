"""Kohonen's self-organising map on a hexagonal grid."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from phylolearn.arrays import Floats, Ints
from phylolearn.errors import InputError, require_between, require_count
from phylolearn.learn.base import NamedEstimator, labelled
from phylolearn.learn.som_kernel import train
from phylolearn.stats.rows import numbers

MAX_UNITS = 2500
STEPS_AT_ONCE = 100_000


class SelfOrganizingMap(TransformerMixin, NamedEstimator):
    """Kohonen's map: a hexagonal grid of units on which similar species lie close together.

    It learns from one species at a time, and uses no tree. Scale the columns first. The radius of an update falls from
    the distance that holds two thirds of all pairs of units to zero.

    Parameters
    ----------
    shape : (int, int)
        The width and the height, for at most 2,500 units.
    epochs : int
        The number of passes over the species.
    learning_rate : (float, float)
        The first and the last rate, between 0 and 1. It changes linearly.
    random_state : int or None
        The seed of the first code vectors and of the order of species.

    Attributes
    ----------
    components_ : ndarray
        One row a unit: its code vector, the traits that it stands for.
    positions_ : ndarray
        One row a unit: its x and y on the map. Neighbours are 1 apart.
    quantization_error_ : float
        The mean squared distance from a training species to its unit's code vector.
    explained_variance_ : ndarray
        How much of each column's variance the code vectors explain.
    feature_names_in_ : ndarray
        The columns of X.
    n_features_in_ : int
        Their number.

    References
    ----------
    Kohonen 1982, Biological Cybernetics 43: 59-69.

    Examples
    --------
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(50)
    >>> X = simulate_traits(tree, 3)
    >>> som = SelfOrganizingMap(shape=(3, 2)).fit(X)
    >>> som.components_.shape
    (6, 3)
    >>> som.transform(X).columns.tolist()
    ['x', 'y']
    """

    def __init__(
        self,
        shape: tuple[int, int] = (6, 6),
        epochs: int = 100,
        learning_rate: tuple[float, float] = (0.05, 0.01),
        random_state: int | None = 0,
    ) -> None:
        self.shape = shape
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train the map on the rows of X. y is ignored."""
        (width, height), (first, last) = (
            np.broadcast_to(pair, 2).tolist() for pair in (self.shape, self.learning_rate)
        )
        for name, count in (("The width", width), ("The height", height), ("epochs", self.epochs)):
            require_count(name, count)
        for rate in (first, last):
            require_between("learning_rate", rate, 0, 1)
        if (units := width * height) > MAX_UNITS:
            raise InputError(f"A map may have at most {MAX_UNITS:,} units.")
        values = self._training_sample(None, X).X
        n = len(values)
        row, column = np.divmod(np.arange(units), width)
        self.positions_ = np.column_stack([column + row % 2 / 2, row * np.sqrt(3) / 2])
        apart = cdist(self.positions_, self.positions_).round(9)
        widest = np.quantile(apart, 2 / 3)

        rng = np.random.default_rng(self.random_state)
        codes = values[rng.choice(n, units, replace=n < units)].T.copy()
        together = max(STEPS_AT_ONCE // n, 1)
        for epoch in range(0, self.epochs, together):
            epochs = min(together, self.epochs - epoch)
            visits = rng.permuted(np.tile(np.arange(n), (epochs, 1)), axis=1).ravel()
            done = (epoch * n + np.arange(len(visits))) / (self.epochs * n)
            train(values, codes, apart, visits, first + (last - first) * done, widest * (1 - done))
        self.components_ = codes.T.copy()
        misfit = values - self.components_[_nearest(values, self.components_)]
        self.quantization_error_ = float((misfit**2).sum() / n)
        self.explained_variance_ = values.var(axis=0, ddof=1) - (misfit**2).sum(axis=0) / (n - 1)
        return self

    def predict(self, X: Any) -> pd.Series:
        """The number of each row's nearest unit, labelled as X."""
        values, frame = self._features(X)
        return pd.Series(_nearest(values, self.components_), index=frame.index, name="unit")

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of a position's coordinates: x and y."""
        return np.array(["x", "y"], dtype=object)

    def transform(self, X: Any) -> Any:
        """The position of each row's unit."""
        units = self.predict(X).to_numpy()
        return labelled(self.positions_[units], X, self.get_feature_names_out())

    def inverse_transform(self, X: Any) -> Any:
        """The code vector of the unit nearest to each position."""
        check_is_fitted(self)
        units = _nearest(numbers(self._columns(X, self.get_feature_names_out()), "X"), self.positions_)
        return labelled(self.components_[units], X, self.feature_names_in_)


def _nearest(points: Floats, centres: Floats) -> Ints:
    blocks = np.array_split(points, len(points) // 4096 + 1)
    return np.concatenate([cdist(block, centres, "sqeuclidean").argmin(axis=1) for block in blocks])
