"""Lasso, ridge and the elastic net under the phylogenetic loss."""

import numpy as np
import pandas as pd
from sklearn.linear_model import enet_path, lars_path
from sklearn.utils.validation import check_is_fitted

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design, triangle
from phylolearn.errors import require_between
from phylolearn.learn.base import PhyloRegressor
from phylolearn.tree.tree import Tree


class PhyloElasticNet(PhyloRegressor):
    """Lasso, ridge or elastic-net regression whose residuals evolve on a tree.

    It minimises r' inv(C) r / 2n + alpha (l1_ratio |b|_1 + (1 - l1_ratio) |b|^2 / 2), for the residuals r, their
    covariance C and the slopes b. Predictors are not scaled, so put `MapStd` first if their units differ.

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
    alpha : float
        The strength of the penalty. The best value depends on the units of y, X and the tree, so tune it.
    l1_ratio : float
        From 0, which is ridge, to 1, which is the lasso.

    Attributes
    ----------
    intercept_ : float
    coef_ : ndarray
        One slope for each column of X.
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
    Tibshirani 1996, Journal of the Royal Statistical Society B 58: 267-288.
    Zou and Hastie 2005, Journal of the Royal Statistical Society B 67: 301-320.

    Examples
    --------
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(200)
    >>> data = simulate_traits(tree, 3)
    >>> X, y = data[["x1", "x2"]], 2 * data["x1"] + data["x3"] / 10
    >>> lasso = PhyloElasticNet(tree, alpha=0.1, l1_ratio=1).fit(X, y)
    >>> X.columns[lasso.coef_ != 0].tolist()
    ['x1']
    """

    def __init__(
        self,
        tree: Tree | None,
        model: str = "lambda",
        parameter: float | None = None,
        relatives: bool = True,
        alpha: float = 1.0,
        l1_ratio: float = 0.5,
    ) -> None:
        self.tree = tree
        self.model = model
        self.parameter = parameter
        self.relatives = relatives
        self.alpha = alpha
        self.l1_ratio = l1_ratio

    def _fit_function(self, X: Floats, y: Floats, design: Design, covariance: Covariance) -> None:
        require_between("alpha", self.alpha, 0, np.inf)
        require_between("l1_ratio", self.l1_ratio, 0, 1)
        data = np.column_stack([np.ones(len(y)), X, y])
        centre = data[:, 1:].mean(axis=0)
        data[:, 1:] -= centre
        data[:, 1:-1][:, design.constant] = 0.0
        r = triangle(covariance.whiten(data))
        # Row 0 of R is the intercept's; the others pose the same problem with the intercept projected out.
        means = centre + r[0, 1:] / r[0, 0]
        reduced = r[1:, 1:] * np.sqrt((len(r) - 1) / len(y))
        self._X, self._y = np.asfortranarray(reduced[:, :-1]), reduced[:, -1].copy()
        self.coef_ = self._solve(np.array([float(self.alpha)]))[0]
        self.intercept_ = float(means[-1] - means[:-1] @ self.coef_)

    def _solve(self, alphas: Floats) -> Floats:
        """One row of coefficients for each of the decreasing alphas."""
        X, y = self._X, self._y
        rows, p = X.shape
        if self.l1_ratio > 0 and alphas.min() > 0 and p:
            options = {"tol": 1e-12, "max_iter": 100_000, "precompute": False, "check_input": False}
            return enet_path(X, y, l1_ratio=self.l1_ratio, alphas=alphas, **options)[1].T
        padded = np.append(y, np.zeros(p))
        ridges = (np.vstack([X, np.sqrt(rows * alpha) * np.eye(p)]) for alpha in alphas)
        return np.array([np.linalg.lstsq(ridge, padded)[0] for ridge in ridges])

    def _function(self, X: Floats) -> Floats:
        return self.intercept_ + X @ self.coef_

    def path(self, points: int = 100) -> pd.DataFrame:
        """Coefficients as alpha falls: at the exact knots for the lasso, else at `points` values."""
        check_is_fitted(self)
        largest = np.abs(self._y @ self._X).max(initial=0) / len(self._y)
        if largest == 0:
            alphas, coefficients = np.zeros(1), np.zeros((1, self.n_features_in_))
        elif self.l1_ratio == 1:
            # LARS has absolute tolerances, so it gets a problem of a standard size.
            x_unit = np.linalg.norm(self._X, axis=0).max()
            y_unit = 1e-6 * largest / x_unit
            alphas, _, knots = lars_path(self._X / x_unit, self._y / y_unit, method="lasso", max_iter=100_000)
            alphas, coefficients = alphas * x_unit * y_unit, knots.T * y_unit / x_unit
        else:
            start = largest / self.l1_ratio if self.l1_ratio else 1e3 * (self._X**2).mean(axis=0).max()
            alphas = start * np.geomspace(1, 1e-4 if self.l1_ratio else 1e-7, points)
            coefficients = self._solve(alphas)
        return pd.DataFrame(coefficients, pd.Index(alphas, name="alpha"), self.feature_names_in_)
