"""Stored answers from R, which tests/reference/make_formulas.R wrote."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from phylolearn import read_tree, regress, select
from phylolearn.stats.regress import Options, Regression

FOLDER = Path(__file__).parent.parent / "reference"
TREE = read_tree(FOLDER / "formulas.nwk")
SPECIES, INDIVIDUALS = (pd.read_csv(FOLDER / f"formulas_{name}.csv") for name in ("species", "individuals"))
ANSWERS = pd.read_csv(FOLDER / "formulas_answers.csv")
BOTH_METHODS = pytest.mark.parametrize("method", ["ML", "REML"])
TESTED = ["estimate", "std_error", "p_value"]


def agree(case, name, ours, rtol=1e-4, atol=1e-8):
    """R stored its tables column by column."""
    theirs = ANSWERS.value[(ANSWERS.case == case) & (ANSWERS.name == name)]
    assert_allclose(np.ravel(ours, order="F"), theirs, rtol=rtol, atol=atol)


def test_caper():
    fit = regress("y ~ a * g + b", SPECIES, TREE)
    agree("caper", "coefficients", fit.coefficients[TESTED])
    agree("caper", "fit", [fit.parameters["lambda"], fit.log_likelihood, fit.r_squared, fit.adjusted_r_squared])
    agree("caper", "anova", fit.anova("sequential")[["df", "F", "p_value"]])
    agree("caper", "interval", fit.parameter_interval(), rtol=1e-3)
    # caper counts neither lambda nor the rate among the parameters.
    assert fit.aic - 4 == pytest.approx(ANSWERS.query("case == 'caper' and name == 'aic'").value.iloc[0])


@BOTH_METHODS
def test_nlme(method):
    fit, case = regress("y ~ a * g + b + h", SPECIES, TREE, method=method), f"nlme {method}"
    agree(case, "coefficients", fit.coefficients[TESTED])
    agree(case, "fit", [*fit.parameters, fit.log_likelihood, fit.aic])
    marginal = fit.anova()
    agree(case, "marginal", [*marginal.df, *(marginal.F * marginal.df)])
    agree(case, "sequential", fit.anova("sequential")[["F", "p_value"]])


@BOTH_METHODS
@pytest.mark.parametrize("noise", [False, True])
def test_individuals_as_in_nlme(method, noise):
    fit = regress("y ~ a + g + z", INDIVIDUALS, TREE, model="BM", method=method, noise=noise, individuals=True)
    case, table = f"individuals {method} {str(noise).upper()}", fit.coefficients[["estimate", "std_error"]]
    if method == "ML":  # lme's correction for the coefficients counts rows; ours counts each level's own units
        n, rows = fit.n_species, fit.n_rows
        ours = np.array([n / (n - 5)] * 5 + [(rows - n) / (rows - n - 1)])
        table["std_error"] *= np.sqrt(rows / (rows - 6) / ours)
    agree(case, "coefficients", table, rtol=1e-3)
    agree(case, "variances", fit.parameters[["noise", "sigma2", "within"] if noise else ["sigma2", "within"]], 1e-3)
    agree(case, "fit", [fit.log_likelihood, fit.aic], rtol=1e-7)


@BOTH_METHODS
@pytest.mark.parametrize("noise", [False, True])
def test_known_errors_as_in_metafor(method, noise):
    fit = regress("y ~ a + g", SPECIES, TREE, model="BM", method=method, noise=noise, error="se")
    case = f"metafor {method} {str(noise).upper()}"
    agree(case, "coefficients", fit.coefficients[TESTED])
    agree(case, "variances", fit.parameters)
    agree(case, "fit", [fit.log_likelihood, fit.aic], rtol=1e-7)
    agree(case, "g", fit.anova().loc["g", ["F", "p_value"]])


@pytest.mark.parametrize("model", ["BM", "OU", "kappa", "delta", "EB"])
def test_noise_as_in_phylolm(model):
    fit, case = regress("y ~ a + g", SPECIES, TREE, model=model, noise=True), f"phylolm {model}"
    agree(case, "coefficients", fit.coefficients[["estimate", "std_error"]])
    agree(case, "parameters", fit.parameters, rtol=1e-3)
    agree(case, "fit", [fit.log_likelihood, fit.aic], rtol=1e-7)


def test_emmeans():
    fit = regress("y ~ a * g + log(Body.Mass) * h + b + I(b^2)", SPECIES, TREE, parameter=0.6)
    tables = {
        "means": fit.means("g"),
        "means at": fit.means("g", at={"a": 1, "h": "wet"}),
        "a by g": fit.slopes("a", by="g"),
        "a": fit.slopes("a"),
        "mass by h": fit.slopes("Body.Mass", by="h"),
        "curve": fit.slopes("b"),
    }
    tables |= {adjust: fit.contrasts("g", adjust=adjust) for adjust in ("tukey", "bonferroni", "none")}
    for name, table in tables.items():
        agree("emmeans", name, table[[*TESTED, "lower", "upper"]], rtol=1e-5)


def test_mumin():
    chosen = select("y ~ a * g + b + c", SPECIES, TREE)
    agree("MuMIn", "table", chosen.table[["n_parameters", "log_likelihood", "aicc", "weight"]])
    agree("MuMIn", "full", chosen.coefficients[["estimate", "std_error"]])
    agree("MuMIn", "conditional", chosen.coefficients["conditional"])
    agree("MuMIn", "importance", chosen.importance)


@pytest.mark.parametrize("right", ANSWERS.name[ANSWERS.case == "design"].unique())
def test_the_design_is_rs_model_matrix(right):
    data = SPECIES[["species", "y", "a", "b", "g"]] if right.startswith(".") else SPECIES
    regression = Regression(f"y ~ {right}", data, TREE, Options())
    weights = np.sin(np.arange(1, len(data) + 1))
    sums = list(weights @ regression.rows.row_X)
    agree("design", right, [weights.sum(), *sums] if regression.terms.formula.intercept else sums, rtol=1e-9)
