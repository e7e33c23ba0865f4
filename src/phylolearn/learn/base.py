"""What the estimators share: named columns, the fitted covariance, and prediction with relatives."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.gls import fit_covariance
from phylolearn.covariance.structure import Structure
from phylolearn.errors import InputError
from phylolearn.stats.rows import Sample, aligned, as_frame, named_columns, numbers, tips_of, training_sample
from phylolearn.tree.tree import Tree


def checked(X: Any) -> Any:
    """A pandas table as it is. Anything else must be an array that scikit-learn would take."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X
    try:
        array = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=0, input_name="X")
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table with one row a species. {error}") from None
    return X if isinstance(X, np.ma.MaskedArray) else array  # what is masked must count as missing


def target(estimator: Any, X: Any, y: Any) -> pd.Series:
    """y in the order of the rows of X."""
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    if not isinstance(y, pd.DataFrame | pd.Series | list):
        y = np.asanyarray(y)
        if y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
    return aligned(y, X, named=estimator.tree is not None)


def labelled(values: np.ndarray, like: Any, columns: Any) -> Any:
    """The values as a DataFrame with the species of `like`, if that has any."""
    return pd.DataFrame(values, like.index, columns) if isinstance(like, pd.DataFrame | pd.Series) else values


class NamedEstimator(BaseEstimator):
    """An estimator that finds its training columns in new tables by name."""

    def _training_sample(self, tree: Tree | None, X: Any) -> Sample:
        sample = training_sample(tree, as_frame(checked(X)))
        self._remember(sample.columns)
        return sample

    def _remember(self, columns: Sequence[Any]) -> None:
        self.feature_names_in_ = np.array(columns, dtype=object)
        self.n_features_in_ = len(columns)

    def _columns(self, X: Any, names: np.ndarray) -> pd.DataFrame:
        return named_columns(checked(X), names.tolist(), type(self).__name__)

    def _features(self, X: Any) -> tuple[Floats, pd.DataFrame]:
        """The training columns of X as numbers, and as a table."""
        check_is_fitted(self)
        frame = self._columns(X, self.feature_names_in_)
        return numbers(frame, "X"), frame


def score_by_name(metric: Callable[..., float], estimator: Any, X: Any, y: Any, weights: Any) -> float:
    """A metric of the estimator's predictions, with y and any weights matched to X by name."""
    predicted, named = estimator.predict(X), estimator.tree is not None
    if weights is not None:
        weights = aligned(weights, X, named, "sample_weight")
    return float(metric(target(estimator, X, y), predicted, sample_weight=weights))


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
        """Estimate the model of evolution, and fit y to X under it.

        Parameters
        ----------
        X : DataFrame
            Numbers, indexed by species. An underscore equals a space. With `tree=None` it may be an array.
        y : Series
            The response of the same species, in any order.

        Returns
        -------
        self
        """
        X = checked(X)
        frame = as_frame(X)
        sample = self._training_sample(self.tree, frame)
        response = numbers(target(self, X, y), "y")[sample.order]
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
        """The fitted function of X, plus the residual expected from the other training species if `relatives` is on.

        Parameters
        ----------
        X : DataFrame
            It must hold the training columns, in any order. Others are ignored.

        Returns
        -------
        Series
            Labelled and ordered as X.
        """
        values, frame = self._features(X)
        prediction = self._function(values) if len(values) else np.empty(0)
        if self.relatives and self._residuals is not None:
            tips = tips_of(self._covariance.lineages.tree, frame)
            prediction = prediction + self._covariance.condition(self._residuals, tips)[0]
        return pd.Series(prediction, index=frame.index)

    def score(self, X: pd.DataFrame, y: pd.Series, sample_weight: Any = None) -> float:
        """The ordinary R-squared of the predictions, with y matched by name."""
        return score_by_name(r2_score, self, X, y, sample_weight)
