"""Principal components: phylogenetic, ordinary, and the lecture's uncentred processpca."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import triangle
from phylolearn.errors import InputError, require_between, require_count
from phylolearn.learn.base import NamedEstimator, labelled
from phylolearn.stats.rows import numbers
from phylolearn.tree.tree import Tree


class _Rotation(TransformerMixin, NamedEstimator):
    """Scores are (X - mean_) / scale_ on the axes `components_`, whose largest loadings are positive."""

    mean_: Floats
    scale_: Floats

    def _decompose(self, matrix: Floats, n: int) -> None:
        if not matrix.shape[1]:
            raise InputError("Principal components need at least one column.")
        _, singular, axes = np.linalg.svd(triangle(matrix), full_matrices=False)
        largest = np.abs(axes).round(12).argmax(axis=1)
        self.components_ = axes * np.sign(axes[np.arange(len(axes)), largest])[:, None]
        singular[singular < 1e-12 * singular[0]] = 0.0
        self.explained_variance_ = singular**2 / (n - 1)
        self.explained_variance_ratio_ = singular**2 / (singular @ singular or 1.0)

    def _keep(self, count: int) -> Self:
        self.components_ = self.components_[:count]
        self.explained_variance_ = self.explained_variance_[:count]
        self.explained_variance_ratio_ = self.explained_variance_ratio_[:count]
        self.n_components_ = len(self.components_)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"PC{number}" for number in range(1, self.n_components_ + 1)], dtype=object)

    def transform(self, X: Any) -> Any:
        centred = (self._features(X)[0] - self.mean_) / self.scale_
        scores = centred @ self.components_.T
        # A component without variance is rounding error, which a later regression must not fit.
        size = np.abs(centred).max(axis=1, keepdims=True)
        scores[(self.explained_variance_ == 0) & (np.abs(scores) < 1e-10 * size)] = 0.0
        return labelled(scores, X, self.get_feature_names_out())

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        scores = numbers(self._columns(X, self.get_feature_names_out()), "X")
        return labelled(scores @ self.components_ * self.scale_ + self.mean_, X, self.feature_names_in_)


class PhyloPCA(_Rotation):
    """Axes of the evolutionary covariance under Brownian motion; ordinary PCA if `tree` is None.

    `standardize` uses the correlation matrix instead.
    """

    def __init__(self, tree: Tree | None, n_components: int | None = None, standardize: bool = False) -> None:
        self.tree = tree
        self.n_components = n_components
        self.standardize = standardize

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.n_components is not None:
            require_count("n_components", self.n_components)
        sample = self._training_sample(self.tree, X)
        covariance, n = Covariance(sample.lineages), len(sample.X)
        self.mean_ = sample.X[0] + covariance.mean(sample.X - sample.X[0])  # exact for a constant
        white = covariance.whiten(sample.X - self.mean_)
        sd = np.sqrt(np.einsum("ij,ij->j", white, white) / (n - 1))
        self.scale_ = np.where(self.standardize & (sd > 0), sd, 1.0)
        self._decompose(white / self.scale_, n)
        return self._keep(self.n_components or self.n_features_in_)


class ProcessPCA(_Rotation):
    """Uncentred components, less those whose share of the sum of squares is under `max_fraction`."""

    def __init__(self, max_fraction: float = 0.0) -> None:
        self.max_fraction = max_fraction

    def fit(self, X: Any, y: Any = None) -> Self:
        require_between("max_fraction", self.max_fraction, 0, 1)
        values = self._training_sample(None, X).X
        self.mean_, self.scale_ = np.zeros(values.shape[1]), np.ones(values.shape[1])
        self._decompose(values, len(values))
        kept = int((self.explained_variance_ratio_ >= self.max_fraction).sum())
        if not kept:
            raise InputError(f"max_fraction={self.max_fraction} drops every component. Lower it.")
        return self._keep(kept)
