"""What the estimators share: named columns, the fitted covariance, and prediction with relatives."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.gls import fit_covariance
from phylolearn.covariance.structure import Structure
from phylolearn.stats.rows import Sample, aligned, as_frame, named_columns, numbers, tips_of, training_sample
from phylolearn.tree.tree import Tree


class NamedEstimator(BaseEstimator):
    """An estimator that finds its training columns in new tables by name."""

    def _training_sample(self, tree: Tree | None, X: pd.DataFrame) -> Sample:
        sample = training_sample(tree, X)
        self.feature_names_in_ = np.array(sample.columns, dtype=object)
        self.n_features_in_ = len(sample.columns)
        return sample

    def _features(self, X: Any) -> tuple[Floats, pd.DataFrame]:
        """The training columns of X as numbers, and as a table."""
        check_is_fitted(self)
        frame = named_columns(X, self.feature_names_in_.tolist())
        return numbers(frame, "X"), frame


def score_by_name(metric: Callable[..., float], estimator: Any, X: Any, y: Any, weights: Any) -> float:
    """A metric of the estimator's predictions, with y and any weights matched to X by name."""
    predicted, named = estimator.predict(X), estimator.tree is not None
    if weights is not None:
        weights = aligned(weights, X, named, "sample_weight")
    return float(metric(aligned(y, X, named), predicted, sample_weight=weights))


class PhyloRegressor(RegressorMixin, NamedEstimator):
    """y = f(x) + residuals that evolve on the tree. A subclass fits and evaluates f."""

    tree: Tree | None
    model: str
    parameter: float | None
    relatives: bool

    def _fit_function(self, X: Floats, y: Floats, design: Design, covariance: Covariance) -> None:
        raise NotImplementedError

    def _function(self, X: Floats) -> Floats:
        raise NotImplementedError

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        frame = as_frame(X)
        sample = self._training_sample(self.tree, frame)
        response = numbers(aligned(y, X, named=self.tree is not None), "y")[sample.order]
        design = Design(sample.X)
        self._optimum = fit_covariance(sample.lineages, Structure(self.model, self.parameter), design, response)
        self._order, self._labels, covariance = sample.order, frame.index, self._optimum.covariance
        self._fit_function(sample.X, response, design, covariance)
        self._covariance = covariance
        self._residuals = None if self.tree is None else response - self._function(sample.X)
        self.parameter_ = covariance.parameter
        self.parameter_on_bound_ = self._optimum.on_bound
        return self

    def predict(self, X: pd.DataFrame) -> pd.Series:
        """f(x), plus the residual expected from the other training species if `relatives` is on."""
        values, frame = self._features(X)
        prediction = self._function(values) if len(values) else np.empty(0)
        if self.relatives and self._residuals is not None:
            tips = tips_of(self._covariance.lineages.tree, frame)
            prediction = prediction + self._covariance.condition(self._residuals, tips)[0]
        return pd.Series(prediction, index=frame.index)

    def score(self, X: pd.DataFrame, y: pd.Series, sample_weight: Any = None) -> float:
        """The ordinary R-squared of the predictions, with y matched by name."""
        return score_by_name(r2_score, self, X, y, sample_weight)
