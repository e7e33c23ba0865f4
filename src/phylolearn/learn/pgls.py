"""Phylogenetic generalised least squares."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.utils.validation import check_is_fitted

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.gls import least_squares, simulate_and_refit
from phylolearn.covariance.profile import Profile
from phylolearn.errors import InputError, listing, require_between, require_count
from phylolearn.learn.base import PhyloRegressor
from phylolearn.stats.inference import t_table
from phylolearn.stats.rows import tips_of
from phylolearn.text import distinct
from phylolearn.tree.tree import Tree


class PGLS(PhyloRegressor):
    """Linear regression whose residuals evolve on a tree (phylogenetic generalised least squares).

    Collinear predictors are an error. A constant one gets a warning, the coefficient 0 and an empty row in the
    summary. For formulas, categories and missing values, use `regress`.

    Parameters
    ----------
    tree : Tree or None
        Rows meet its tips by name, and it may have more species. With None, species are independent.
    model : {"lambda", "BM", "OU", "kappa", "delta", "EB"}
        The model of evolution of the residuals.
    parameter : float, optional
        Fixes the model's parameter. By default it is estimated by maximum likelihood.
    relatives : bool
        Add to each prediction the residual expected from the other training species. It can be changed after
        fitting. With False, `predict` takes species that are not in the tree.

    Attributes
    ----------
    intercept_ : float
    coef_ : ndarray
        One slope for each column of X.
    std_errors_ : ndarray
        The intercept's standard error, then the slopes'.
    sigma2_ : float
        The maximum-likelihood rate of evolution of the residuals.
    log_likelihood_, aic_ : float
        AIC counts the coefficients, the rate and any estimated parameter.
    r_squared_ : float
        Against the intercept alone under the same covariance, so it does not compare across models.
    df_residual_ : int
        The number of species less the number of fitted coefficients.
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
    Grafen 1989, Philosophical Transactions of the Royal Society B 326: 119-157. Pagel 1999, Nature 401: 877-884.
    Garland and Ives 2000, American Naturalist 155: 346-364.

    Examples
    --------
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(200)
    >>> data = simulate_traits(tree, 3)
    >>> X, y = data[["x1", "x2"]], 2 * data["x1"] + data["x3"] / 10
    >>> fit = PGLS(tree).fit(X, y)
    >>> round(fit.summary().loc["x1", "estimate"])
    2
    >>> fit.predict_interval(X).columns.tolist()
    ['prediction', 'lower', 'upper']
    """

    def __init__(
        self, tree: Tree | None, model: str = "lambda", parameter: float | None = None, relatives: bool = True
    ) -> None:
        self.tree = tree
        self.model = model
        self.parameter = parameter
        self.relatives = relatives

    def _fit_function(self, X: Floats, y: Floats, design: Design, covariance: Covariance) -> None:
        self._check(X, design)
        fit = least_squares(self._optimum, design, y)
        n, p = len(y), len(fit.coefficients)
        self._design, self._y, self._fit = design, y, fit
        self.intercept_ = float(fit.coefficients[0])
        self.coef_ = self._with_constants(fit.coefficients, 0.0)[1:]
        self.df_residual_ = n - p
        self.sigma2_ = fit.scale
        root = fit.uncentred_root(design)
        self.std_errors_ = self._with_constants(np.sqrt(fit.error_scale * (root**2).sum(axis=1)), np.nan)
        self.log_likelihood_ = fit.log_likelihood
        self.aic_ = 2 * (p + 1 + len(self._optimum.free)) - 2 * fit.log_likelihood
        self.r_squared_ = fit.r_squared

    def _check(self, X: Floats, design: Design) -> None:
        names, varying = self.feature_names_in_, int((~design.constant).sum())
        if len(X) < varying + 2:
            raise InputError(f"{len(X)} species are too few for {varying} predictors and an intercept.")
        if design.kept.all():
            return
        for column in np.flatnonzero(~design.kept & ~design.constant):
            raise InputError(design.describe_collinearity(X, int(column), names.tolist()))
        message = f"Constant among the training species, so left out: {listing(names[design.constant])}."
        warnings.warn(message, stacklevel=4)

    def _with_constants(self, values: Floats, fill: float) -> Floats:
        """Values for the intercept and the kept predictors, spread over all terms."""
        spread = np.full(self.n_features_in_ + 1, fill)
        spread[0], spread[1:][self._design.kept] = values[0], values[1:]
        return spread

    def _function(self, X: Floats) -> Floats:
        return self.intercept_ + X @ self.coef_

    def _fitted(self) -> Floats:
        return self.intercept_ + self._design.X @ self.coef_[self._design.kept]

    def _quantile(self, level: float) -> float:
        check_is_fitted(self)
        require_between("level", level, 0, 1, ends=False)
        return float(stdtrit(self.df_residual_, (1 + level) / 2))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """One row a term, intercept first, with its test and its confidence interval at `level`.

        The columns are `estimate`, `std_error`, `t`, `p_value`, `lower` and `upper`. A predictor that is itself
        named intercept is put in backticks.
        """
        check_is_fitted(self)
        estimate = self._with_constants(self._fit.coefficients, np.nan)
        index = pd.Index(self._term_names(), name="term")
        return t_table(estimate, self.std_errors_, self.df_residual_, index, level).rename(columns={"statistic": "t"})

    def _term_names(self, *reserved: str) -> list[Any]:
        return ["intercept", *distinct(self.feature_names_in_, ["intercept", *reserved])]

    def predict_interval(self, X: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        """For each row of X, the `prediction` with the `lower` and `upper` ends of its interval at `level`.

        The interval includes the coefficients' uncertainty, but not the parameter's.
        """
        quantile = self._quantile(level)
        values, frame = self._features(X)
        covariance, design = self._covariance, self._design
        tips = tips_of(covariance.lineages.tree, frame)
        x = np.column_stack([np.ones(len(values)), values[:, design.kept] - design.centre]) @ self._fit.root
        implied, variance = covariance.condition(design.with_response(self._y)[:, :-1] @ self._fit.root, tips)
        variance = variance + ((x - implied) ** 2).sum(axis=1)
        if not self.relatives:  # add what the relatives' residuals would have explained
            unconditional = covariance.variance_at(tips) + (x * (x - 2 * implied)).sum(axis=1)
            variance = np.maximum(variance, unconditional)
        prediction = self.predict(X)
        margin = quantile * np.sqrt(self._fit.error_scale * variance)
        return pd.DataFrame({"prediction": prediction, "lower": prediction - margin, "upper": prediction + margin})

    def standardized_residuals(self) -> pd.Series:
        """Each training species' residual given all the others, in standard deviations; labelled and ordered as X."""
        check_is_fitted(self)
        scaled = self._covariance.standardise(self._y - self._fitted()) / np.sqrt(self._fit.error_scale)
        return pd.Series(scaled[np.argsort(self._order)], index=self._labels)

    def _profile(self) -> Profile:
        check_is_fitted(self)
        if not self._optimum.estimated:
            raise InputError("No parameter was estimated: that needs a tree, and a model other than BM.")
        return Profile(self._covariance.lineages, self._optimum.structure, self._design, self._y)

    def profile(self, points: int = 101) -> pd.Series:
        """The log likelihood across the parameter's range, the estimate included."""
        values, curve = self._profile().curve(self._optimum.values[0], points)
        return pd.Series(curve, pd.Index(values, name="parameter"), name="log_likelihood")

    def parameter_interval(self, level: float = 0.95) -> tuple[float, float]:
        """The profile-likelihood interval of the parameter, cut at its bounds."""
        require_between("level", level, 0, 1, ends=False)
        return self._profile().interval(self._optimum.values[0], level)

    def bootstrap(self, replicates: int = 1000, random_state: int | None = 0) -> pd.DataFrame:
        """Parametric bootstrap: one row a refit, with the terms, `sigma2` and any estimated `parameter`.

        A predictor that is itself named intercept, sigma2 or parameter is put in backticks.
        """
        check_is_fitted(self)
        require_count("replicates", replicates)
        rng = np.random.default_rng(random_state)
        rows = []
        for _ in range(replicates):
            optimum, fit = simulate_and_refit(self._optimum, self._design, self._fitted(), self.sigma2_, rng)
            rows.append([*self._with_constants(fit.coefficients, np.nan), fit.scale, optimum.covariance.parameter])
        table = pd.DataFrame(rows, columns=[*self._term_names("sigma2", "parameter"), "sigma2", "parameter"])
        return table if self._optimum.estimated else table.iloc[:, :-1]
