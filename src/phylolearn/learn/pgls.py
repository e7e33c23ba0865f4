"""Phylogenetic generalised least squares."""

import warnings

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chdtri, stdtr, stdtrit
from sklearn.utils.validation import check_is_fitted

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.gls import Design, Profile, fit_covariance, least_squares
from phylolearn.errors import InputError, listing, require_between, require_count
from phylolearn.learn.base import PhyloRegressor
from phylolearn.stats.rows import tips_of
from phylolearn.tree.tree import Tree


class PGLS(PhyloRegressor):
    """Linear regression whose residuals evolve on the tree; ordinary regression if `tree` is None.

    A constant predictor gets the coefficient 0 and no row of statistics, with a warning.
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
        fit = least_squares(covariance, design, y)
        n, p = len(y), len(fit.coefficients)
        self._design, self._y, self._fit = design, y, fit
        self._estimated = covariance.parameter is not None and self.parameter is None
        self.intercept_ = float(fit.coefficients[0])
        self.coef_ = self._with_constants(fit.coefficients, 0.0)[1:]
        self.df_residual_ = n - p
        self.sigma2_ = fit.rss / n
        root = fit.root.copy()
        root[0] -= design.centre @ root[1:]
        self.std_errors_ = self._with_constants(np.sqrt(fit.rss / (n - p) * (root**2).sum(axis=1)), np.nan)
        self.log_likelihood_ = fit.log_likelihood
        self.aic_ = 2 * (p + 1 + self._estimated) - 2 * fit.log_likelihood
        self.r_squared_ = 1 - fit.rss / fit.null_rss if fit.null_rss else np.nan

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
        """One row a term, intercept first, with its test and confidence interval."""
        margin = self._quantile(level) * self.std_errors_
        estimate = self._with_constants(self._fit.coefficients, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = estimate / self.std_errors_
        p_value = 2 * stdtr(self.df_residual_, -np.abs(t))
        return pd.DataFrame(
            np.column_stack([estimate, self.std_errors_, t, p_value, estimate - margin, estimate + margin]),
            index=pd.Index(["intercept", *self.feature_names_in_], name="term"),
            columns=["estimate", "std_error", "t", "p_value", "lower", "upper"],
        )

    def predict_interval(self, X: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        """Predictions with intervals that include the coefficients' uncertainty, but not the parameter's."""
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
        margin = quantile * np.sqrt(self._fit.rss / self.df_residual_ * variance)
        return pd.DataFrame({"prediction": prediction, "lower": prediction - margin, "upper": prediction + margin})

    def standardized_residuals(self) -> pd.Series:
        """Each training species' residual given all the others, in units of its standard deviation."""
        check_is_fitted(self)
        covariance, lineages = self._covariance, self._covariance.lineages
        if lineages.tree is None:
            raise InputError("Residuals given relatives need a tree.")
        residuals = self._y - self._fitted()
        expected, variance = covariance.condition(residuals)
        scaled = (residuals - expected) / np.sqrt(self._fit.rss / self.df_residual_ * variance)
        return pd.Series(scaled, index=[lineages.tree.names[tip] for tip in lineages.tips])

    def _profile(self) -> Profile:
        check_is_fitted(self)
        if not self._estimated:
            raise InputError("No parameter was estimated: that needs a tree, and a model other than BM.")
        return Profile(self._covariance.lineages, self._covariance.model, self._design, self._y)

    def profile(self, points: int = 101) -> pd.Series:
        """The log likelihood across the parameter's range, the estimate included."""
        profile = self._profile()
        values = np.union1d(np.linspace(profile.grid[0], profile.grid[-1], points), [*profile.grid, self.parameter_])
        index = pd.Index(values, name="parameter")
        return pd.Series([profile.log_likelihood(value) for value in values], index, name="log_likelihood")

    def parameter_interval(self, level: float = 0.95) -> tuple[float, float]:
        """The profile-likelihood interval of the parameter, cut at its bounds."""
        require_between("level", level, 0, 1, ends=False)
        profile, curve = self._profile(), self.profile(11)
        floor = curve[self.parameter_] - chdtri(1, 1 - level) / 2
        inside = np.flatnonzero(curve >= floor)

        def crossing(within: int, beyond: int) -> float:
            if not 0 <= beyond < len(curve):
                return float(curve.index[within])
            ends = sorted(curve.index[[within, beyond]])
            return brentq(lambda value: max(profile.log_likelihood(value) - floor, -1e9), *ends, xtol=1e-300)

        return crossing(inside[0], inside[0] - 1), crossing(inside[-1], inside[-1] + 1)

    def bootstrap(self, replicates: int = 1000, random_state: int | None = 0) -> pd.DataFrame:
        """Parametric bootstrap: one row a refit, with the terms, `sigma2` and any estimated `parameter`."""
        check_is_fitted(self)
        require_count("replicates", replicates)
        rng = np.random.default_rng(random_state)
        fitted, design, n = self._covariance, self._design, len(self._y)
        mean = self._fitted()
        rows = []
        for _ in range(replicates):
            y = mean + np.sqrt(self.sigma2_) * fitted.colour(rng.standard_normal(n))
            refit = fit_covariance(fitted.lineages, fitted.model, None, design, y) if self._estimated else fitted
            fit = least_squares(refit, design, y)
            rows.append([*self._with_constants(fit.coefficients, np.nan), fit.rss / n, refit.parameter])
        table = pd.DataFrame(rows, columns=["intercept", *self.feature_names_in_, "sigma2", "parameter"])
        return table if self._estimated else table.iloc[:, :-1]
