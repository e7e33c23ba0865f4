"""Every structure of the covariance against dense matrices with one row an individual."""

import dense
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from phylolearn import regress
from phylolearn.covariance.evolution import MODELS

SAMPLING = {"plain": {}, "errors": {"error": "se"}, "individuals": {"individuals": True}}
CASES = [
    (model, noise, sampling, method)
    for model in MODELS
    for noise in (False, True)
    for sampling in SAMPLING
    for method in ("ML", "REML")
]


class Twin:
    """A fit of y ~ x + g, and the same regression written out."""

    def __init__(self, seed, model, noise, sampling, method, n=25):
        self.tree, self.model, self.method = dense.awkward_tree(seed, n), model, method
        self.data = data = dense.sampled_data(self.tree, seed, individuals=sampling == "individuals")
        options = {"model": model, "noise": noise, "method": method, "reference": {"g": "u"}} | SAMPLING[sampling]
        self.fit = regress("y ~ x + g", data, self.tree, **options)
        self.species_of, self.species = pd.factorize(data.species)
        mean = data.groupby("species").x.transform("mean")
        within = [data.x - mean] if sampling == "individuals" else []
        self.X = dense.with_intercept(np.column_stack([mean, data.g == "v", data.g == "w", *within]))
        self.y, self.errors = data.y.to_numpy(), data.se.to_numpy() if sampling == "errors" else 0.0
        self.name = MODELS[model].parameter
        # ML's standard errors count species less coefficients, except with known errors.
        n = len(self.species)
        self.inflation = n / (n - 4) if method == "ML" and sampling != "errors" else 1.0

    def covariance(self, parameters):
        C = dense.covariance(self.tree, list(self.species), self.model, parameters.get(self.name))
        variances = {name: value for name, value in parameters.items() if name != self.name}
        return dense.row_covariance(C, self.species_of, errors=self.errors, **variances)

    def likelihood(self, parameters):
        return dense.likelihood(self.covariance(parameters), self.X, self.y, self.method == "REML")

    def brute_force(self, starts, rng):
        """The highest log likelihood that a general optimiser finds from random starts."""
        names = self.fit.parameters.index
        low, high = self.fit.solutions[0].optimum.free[0].grid[[0, -1]] if self.name else (0, 0)

        def deviance(point):
            values = dict(zip(names, np.exp(point), strict=True))
            if self.name:
                values[self.name] = low + point[0] * (high - low)
            return -self.likelihood(values)[0]

        bounds = [(0, 1) if name == self.name else (-14, 10) for name in names]
        points = [[rng.random() if name == self.name else rng.uniform(-5, 2) for name in names] for _ in range(starts)]
        return -min(optimize.minimize(deviance, point, bounds=bounds).fun for point in points)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_fit_is_the_dense_one_at_its_own_parameters(case):
    twin = Twin(CASES.index(case), *case)
    fit = twin.fit
    log_likelihood, coefficients, covariance = twin.likelihood(fit.parameters.to_dict())
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-5)
    assert_allclose(fit.coefficients.estimate, coefficients, rtol=1e-5)
    inflation = [twin.inflation] * 4
    if fit.n_rows > fit.n_species:
        df = fit.n_rows - fit.n_species
        inflation.append(df / (df - 1) if fit.method == "ML" else 1.0)
    assert_allclose(fit.coefficients.std_error**2, covariance.diagonal() * inflation, rtol=1e-5)
    assert_allclose(fit.fitted, twin.X @ coefficients, rtol=1e-5)
    assert fit.n_parameters == len(coefficients) + len(fit.parameters)

    F = coefficients[2:4] @ np.linalg.solve(covariance[2:4, 2:4] * twin.inflation, coefficients[2:4]) / 2
    assert_allclose(fit.anova().loc["g", ["F", "p_value"]], [F, stats.f.sf(F, 2, fit.n_species - 4)], rtol=1e-5)


@pytest.mark.parametrize("case", CASES[5::9], ids=str)
def test_the_search_finds_the_highest_peak(case):
    twin = Twin(100 + CASES.index(case), *case, n=18)
    assert twin.fit.log_likelihood > twin.brute_force(3, np.random.default_rng(0)) - 1e-4


@pytest.mark.parametrize("case", CASES[::5], ids=str)
def test_predictions_and_their_intervals(case):
    twin = Twin(200 + CASES.index(case), *case)
    fit, parameters = twin.fit, twin.fit.parameters.to_dict()
    training = list(twin.species)
    further = [name for name in twin.tree.names if name not in training]
    new = pd.DataFrame({"x": np.linspace(-1, 2, len(further) + 1), "g": "v"}, [*further, training[3]])
    x = np.zeros((len(new), twin.X.shape[1]))
    x[:, 0], x[:, 1], x[:, 2] = 1, new.x, 1

    V = twin.covariance(parameters)
    _, coefficients, covariance = twin.likelihood(parameters)
    C = parameters["sigma2"] * dense.covariance(twin.tree, training, twin.model, parameters.get(twin.name), further)
    own = parameters.get("noise", 0) + parameters.get("within", 0)

    def check(relatives, estimate, weights, evolved):
        line = np.einsum("ij,jk,ik->i", weights, covariance, weights)
        for interval, variance in {"confidence": line, "prediction": line + evolved + own}.items():
            margin = stats.t.ppf(0.95, fit.df_residual) * np.sqrt(twin.inflation * variance)
            expected = np.column_stack([estimate, estimate - margin, estimate + margin])
            assert_allclose(fit.predict(new, interval, 0.9, relatives=relatives), expected, rtol=1e-5, atol=1e-6)

    check(False, x @ coefficients, x, C.diagonal()[: len(training)].mean())
    estimate, weights, evolved = x @ coefficients, x.copy(), np.zeros(len(new))
    for row, name in enumerate(new.index):
        at = [*training, *further].index(name)
        others = twin.species_of != at
        shared = C[at, twin.species_of[others]]
        gain = np.linalg.solve(V[np.ix_(others, others)], shared)
        estimate[row] += gain @ (twin.y - twin.X @ coefficients)[others]
        weights[row] -= gain @ twin.X[others]
        evolved[row] = C[at, at] - gain @ shared
    check(True, estimate, weights, evolved)


@pytest.mark.parametrize("sampling", SAMPLING)
def test_the_parameters_interval_ends_where_the_likelihood_has_fallen(sampling):
    twin = Twin(3, "lambda", False, sampling, "REML", n=60)
    fit, ends = twin.fit, [end for end in twin.fit.parameter_interval() if 1e-6 < end < 1]
    assert ends
    for end in ends:
        fixed = regress("y ~ x + g", twin.data, twin.tree, parameter=end, method="REML", **SAMPLING[sampling])
        assert 2 * (fit.log_likelihood - fixed.log_likelihood) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-4)
    assert fit.profile(11).max() == pytest.approx(fit.log_likelihood)


def test_standardized_residuals_are_each_species_given_the_others():
    twin = Twin(4, "OU", True, "errors", "ML")
    precision = np.linalg.inv(twin.covariance(twin.fit.parameters.to_dict()))
    expected = precision @ twin.fit.residuals / np.sqrt(precision.diagonal())
    assert_allclose(twin.fit.standardized_residuals, expected, rtol=1e-5)


@pytest.mark.parametrize("sampling", SAMPLING)
def test_row_order_and_units_change_nothing(sampling):
    twin = Twin(5, "OU", True, sampling, "ML")
    data = twin.data[::-1].assign(y=twin.data.y * 1e6 + 1e9, se=twin.data.se * 1e6, x=twin.data.x / 1e5)
    other = regress("y ~ x + g", data, twin.tree.rescale(300), model="OU", noise=True, **SAMPLING[sampling])
    assert_allclose(other.anova(), twin.fit.anova(), rtol=1e-4)
    assert_allclose(other.residuals[::-1] / 1e6, twin.fit.residuals, atol=1e-4)
