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
        """One row a term, intercept first, with its test and confidence interval."""
        check_is_fitted(self)
        estimate = self._with_constants(self._fit.coefficients, np.nan)
        index = pd.Index(self._term_names(), name="term")
        return t_table(estimate, self.std_errors_, self.df_residual_, index, level).rename(columns={"statistic": "t"})

    def _term_names(self, *reserved: str) -> list[Any]:
        return ["intercept", *distinct(self.feature_names_in_, ["intercept", *reserved])]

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
        """Parametric bootstrap: one row a refit, with the terms, `sigma2` and any estimated `parameter`."""
        check_is_fitted(self)
        require_count("replicates", replicates)
        rng = np.random.default_rng(random_state)
        rows = []
        for _ in range(replicates):
            optimum, fit = simulate_and_refit(self._optimum, self._design, self._fitted(), self.sigma2_, rng)
            rows.append([*self._with_constants(fit.coefficients, np.nan), fit.scale, optimum.covariance.parameter])
        table = pd.DataFrame(rows, columns=[*self._term_names("sigma2", "parameter"), "sigma2", "parameter"])
        return table if self._optimum.estimated else table.iloc[:, :-1]
