"""Ordinary beside phylogenetic regression: for the targets, and as a screen of many responses."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from phylolearn.analyses.analysis import Data, stacked
from phylolearn.covariance.evolution import MODELS
from phylolearn.learn.pgls import PGLS
from phylolearn.stats.pooling import pool
from phylolearn.stats.signal import phylogenetic_signal
from phylolearn.tree.tree import Tree


def regressor(tree: Tree, model: str) -> PGLS:
    return PGLS(None) if model == "ordinary" else PGLS(tree, model)


def regress(
    trees: Sequence[Tree], X: pd.DataFrame, Y: pd.DataFrame, models: Sequence[str], intervals: bool = True
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Coefficients pooled over the trees, and each fit's statistics as their mean over the trees."""
    coefficients, statistics = {}, []
    for target in Y:
        for model in ("ordinary", *models):
            summaries, rows = [], []
            for tree in trees[:1] if model == "ordinary" else trees:
                fit = regressor(tree, model).fit(X, Y[target])
                summaries.append(fit.summary())
                rows.append(_statistics(fit, intervals))
            coefficients[target, model] = pool(summaries, fit.df_residual_)
            means = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
            statistics.append({"target": target, "model": model, "n_species": len(X), "n_trees": len(rows)} | means)
    table = stacked(coefficients, "target", "model")
    fits = pd.DataFrame(statistics)
    fits["on_bound"] = fits["on_bound"] > 0
    return table.assign(predictor_sd=table["term"].map(X.std())), fits


def _statistics(fit: PGLS, intervals: bool) -> dict[str, float]:
    row = {"parameter": np.nan if fit.parameter_ is None else fit.parameter_}
    if intervals:
        row["lower"], row["upper"] = (np.nan, np.nan) if fit.parameter_ is None else fit.parameter_interval()
    return row | {
        "on_bound": fit.parameter_on_bound_,
        "log_likelihood": fit.log_likelihood_,
        "aic": fit.aic_,
        "r_squared": fit.r_squared_,
    }


def screen(trees: Sequence[Tree], X: pd.DataFrame, Y: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every slope under every model, with Benjamini-Hochberg q-values within each model; and the fits."""
    coefficients, fits = regress(trees, X, Y, list(MODELS), intervals=False)
    slopes = coefficients.dropna(subset="predictor_sd").drop(columns="predictor_sd")
    return slopes.assign(q_value=slopes.groupby("model")["p_value"].transform(false_discovery_control)), fits


def signals(data: Data, seed: int) -> pd.DataFrame:
    variables = data.Y.join(data.X)
    rows = [asdict(phylogenetic_signal(data.tree, variables[name], random_state=seed)) for name in variables]
    return pd.DataFrame(rows, pd.Index(variables.columns, name="variable")).rename(columns={"lambda_": "lambda"})
