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
    """Accuracy in effective sample sizes: ESS(right) / (ESS(right) + ESS(wrong)), under Brownian motion.

    On a real tree it stays near one half, so it only ranks predictions for one set of species. To report performance,
    use `weighted_accuracy`.

    Parameters
    ----------
    tree : Tree or None
        Rows meet its tips by name, and it may have more species. With None, species are independent.
    y_true, y_pred : Series
        The true and the predicted classes of the same species, in any order.

    Returns
    -------
    float
        From 0 to 1. Without a tree, plain accuracy.

    References
    ----------
    Ané 2008, Annals of Applied Statistics 2: 1078-1102.

    Examples
    --------
    >>> import pandas as pd
    >>> from phylolearn import Tree
    >>> tree = Tree([-1, 0, 1, 1, 0], [0, 0.5, 0.5, 0.5, 1], ["a", "b", "c"])
    >>> truth = pd.Series({"a": "grass", "b": "grass", "c": "leaves"})
    >>> guess = pd.Series({"a": "grass", "b": "grass", "c": "grass"})
    >>> round(ess_accuracy(tree, truth, guess), 2)  # under 2/3, because a and b are sisters
    0.57
    """
    right = _right(tree, y_true, y_pred)
    hits, misses = (effective_sample_size(tree, right.index[side]) for side in (right, ~right))
    return hits / (hits + misses)


def weighted_accuracy(tree: Tree | None, y_true: pd.Series, y_pred: pd.Series) -> float:
    """Accuracy in which close relatives share their weight.

    The weights are inv(C) 1, those of the phylogenetic mean under Brownian motion.

    Parameters
    ----------
    tree : Tree or None
        Rows meet its tips by name, and it may have more species. With None, species are independent.
    y_true, y_pred : Series
        The true and the predicted classes of the same species, in any order.

    Returns
    -------
    float
        From 0 to 1. Without a tree, plain accuracy.

    References
    ----------
    Altschul, Carroll and Lipman 1989, Journal of Molecular Biology 207: 647-653.

    Examples
    --------
    >>> import pandas as pd
    >>> from phylolearn import Tree
    >>> tree = Tree([-1, 0, 1, 1, 0], [0, 0.5, 0.5, 0.5, 1], ["a", "b", "c"])
    >>> truth = pd.Series({"a": "grass", "b": "grass", "c": "leaves"})
    >>> guess = pd.Series({"a": "grass", "b": "grass", "c": "grass"})
    >>> round(weighted_accuracy(tree, truth, guess), 2)  # under 2/3, because a and b are sisters
    0.57
    """
    right = _right(tree, y_true, y_pred)
    order, lineages = tip_order(tree, right, "y_true", root=0)
    return float(Covariance(lineages).mean(right.to_numpy(dtype=np.float64)[order]))


def ess_scorer(tree: Tree | None) -> Callable[[Any, pd.DataFrame, pd.Series], float]:
    """`ess_accuracy` for scikit-learn's `scoring` argument, with any classifier.

    Parameters
    ----------
    tree : Tree or None
        Rows meet its tips by name, and it may have more species. With None, species are independent.

    Returns
    -------
    callable
        It takes a fitted classifier, X and y, and gives the score.

    References
    ----------
    Ané 2008, Annals of Applied Statistics 2: 1078-1102.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import cross_val_score
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(60)
    >>> X = simulate_traits(tree, 2)
    >>> y = X["x1"] > X["x1"].median()
    >>> scores = cross_val_score(LogisticRegression(), X, y, cv=3, scoring=ess_scorer(tree))
    >>> scores.shape, bool(scores.mean() > 0.5)
    ((3,), True)
    """
    return partial(_score, tree)


def _score(tree: Tree | None, estimator: Any, X: pd.DataFrame, y: pd.Series) -> float:
    predicted = np.asarray(estimator.predict(X))
    if isinstance(X, pd.DataFrame):
        predicted = pd.Series(predicted, index=X.index)
    return ess_accuracy(tree, y, predicted)
