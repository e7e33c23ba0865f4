"""Accuracies that discount close relatives."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.covariance.covariance import Covariance
from phylolearn.errors import InputError, listing
from phylolearn.stats.ess import effective_sample_size
from phylolearn.stats.rows import aligned, as_series, tip_order
from phylolearn.tree.tree import Tree


def _right(tree: Tree | None, y_true: Any, y_pred: Any) -> pd.Series:
    truth = as_series(y_true, "y_true")
    tip_order(tree, truth, "y_true")
    predicted = aligned(y_pred, y_true, tree is not None, "y_pred", "y_true")
    if (missing := truth.isna().to_numpy() | predicted.isna().to_numpy()).any():
        raise InputError(f"No class for {listing(truth.index[missing])}.")
    if isinstance(truth.iloc[0], str) != isinstance(predicted.iloc[0], str):
        raise InputError("One of y_true and y_pred holds text, and the other does not.")
    return pd.Series(truth.to_numpy() == predicted.to_numpy(), index=truth.index)


def ess_accuracy(tree: Tree | None, y_true: pd.Series, y_pred: pd.Series) -> float:
    """ESS(right) / (ESS(right) + ESS(wrong)). It ranks predictions for one set of species, no more."""
    right = _right(tree, y_true, y_pred)
    hits, misses = (effective_sample_size(tree, right.index[side]) for side in (right, ~right))
    return hits / (hits + misses)


def weighted_accuracy(tree: Tree | None, y_true: pd.Series, y_pred: pd.Series) -> float:
    """Accuracy with the species weighted by inv(C) 1."""
    right = _right(tree, y_true, y_pred)
    order, lineages = tip_order(tree, right, "y_true", root=0)
    return float(Covariance(lineages).mean(right.to_numpy(dtype=np.float64)[order]))


def ess_scorer(tree: Tree | None) -> Callable[[Any, pd.DataFrame, pd.Series], float]:
    """ESS accuracy for scikit-learn's `scoring` argument, with any classifier."""
    return partial(_score, tree)


def _score(tree: Tree | None, estimator: Any, X: pd.DataFrame, y: pd.Series) -> float:
    predicted = np.asarray(estimator.predict(X))
    if isinstance(X, pd.DataFrame):
        predicted = pd.Series(predicted, index=X.index)
    return ess_accuracy(tree, y, predicted)
