import dense
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from phylolearn import PGLS, InputError, Tree, read_tree, simulate_traits, simulate_tree
from phylolearn.covariance.evolution import MODELS

TREE = dense.awkward_tree(1, 40)
X, y = dense.regression_data(TREE)


@given(st.integers(0, 10_000), st.sampled_from(list(dense.PARAMETERS.items())))
def test_fit_and_intervals_agree_with_dense_formulas(seed, model):
    tree = dense.awkward_tree(seed)
    X, y = dense.regression_data(tree, seed)
    fit = PGLS(tree, *model).fit(X[:18], y[:18])
    full = dense.covariance(tree, X.index[:18], *model, further=X.index[18:])
    C, design = full[:18, :18], dense.with_intercept(X)
    coefficients, errors, log_likelihood, loss = dense.gls(C, design[:18], y[:18].to_numpy())
    assert_allclose(fit.summary()[["estimate", "std_error"]].T, [coefficients, errors], atol=1e-9)
    assert_allclose(fit.log_likelihood_, log_likelihood, atol=1e-9)

    inverse = np.linalg.inv(C)
    estimator = np.linalg.solve(design[:18].T @ inverse @ design[:18], design[:18].T @ inverse)
    borrowed = full[18:, :18] @ inverse @ (np.eye(18) - design[:18] @ estimator)
    for relatives in (True, False):
        weights = design[18:] @ estimator + relatives * borrowed
        error = np.hstack([weights, -np.eye(7)])
        margin = 2.1447866879178 * np.sqrt((error @ full @ error.T).diagonal() * loss / 14)
        interval = fit.set_params(relatives=relatives).predict_interval(X[18:])
        assert_allclose(interval.prediction, weights @ y[:18], atol=1e-9)
        assert_allclose(interval.upper - interval.prediction, margin, atol=1e-8)


@given(st.integers(0, 10_000), st.sampled_from(list(MODELS)[1:]))
def test_no_parameter_is_more_likely_than_the_estimate(seed, model):
    tree = dense.awkward_tree(seed, 15)
    fit = PGLS(tree, model).fit(*dense.regression_data(tree, seed))
    assert fit.profile(400).max() <= fit.log_likelihood_ + 1e-7


def test_a_training_species_does_not_see_its_own_residual():
    fit = PGLS(TREE, "BM").fit(X, y)
    residuals, inverse = y - fit.intercept_ - X @ fit.coef_, np.linalg.inv(dense.covariance(TREE, X.index))
    assert_allclose(y - fit.predict(X), inverse @ residuals / inverse.diagonal())
    scaled = inverse @ residuals / np.sqrt(inverse.diagonal() * fit.sigma2_ * 40 / 36)
    assert_allclose(fit.standardized_residuals()[X.index], scaled)


def test_without_a_tree_it_is_ordinary_regression():
    fit = PGLS(None).fit(X.to_numpy(), y.to_numpy())
    coefficients, errors, log_likelihood, _ = dense.gls(np.eye(40), dense.with_intercept(X), y.to_numpy())
    assert_allclose(fit.summary()[["estimate", "std_error"]].T, [coefficients, errors])
    assert fit.aic_ == pytest.approx(10 - 2 * log_likelihood)


def test_units_and_offsets_do_not_matter():
    fit = PGLS(TREE).fit(X, y)
    other = PGLS(TREE.rescale(1e4)).fit(X * [1e-8, 1, 1e9] + [0, 1e6, 0], y * 1e5 + 1e9)
    assert_allclose(other.summary().t[1:], fit.summary().t[1:], rtol=1e-5)


def test_profile_interval_and_bound_flag():
    tree = simulate_tree(300)
    traits = simulate_traits(tree, 2, "lambda", 0.6)
    fit = PGLS(tree).fit(traits[["x1"]], traits.x2)
    low, high = fit.parameter_interval()
    assert 0 < low < fit.parameter_ < high < 1
    assert not fit.parameter_on_bound_
    for end in (low, high):
        at_end = PGLS(tree, parameter=end).fit(traits[["x1"]], traits.x2)
        assert fit.log_likelihood_ - at_end.log_likelihood_ == pytest.approx(1.920729, abs=1e-5)
    alternating = PGLS(tree).fit(traits[["x1"]], pd.Series(np.arange(300) % 2, tree.names))
    assert alternating.parameter_on_bound_
    assert alternating.parameter_interval()[0] == 1e-7


def test_bootstrap_is_seeded_and_matches_the_standard_errors():
    fit = PGLS(TREE, "BM").fit(X, y)
    assert_allclose(fit.bootstrap(2000).std()[:4], fit.std_errors_ * np.sqrt(36 / 40), rtol=0.06)
    fit = PGLS(TREE).fit(X, y)
    assert fit.bootstrap(20, 5).equals(fit.bootstrap(20, 5))
    assert fit.bootstrap(20, 5).parameter.nunique() > 5


@pytest.mark.parametrize("relatives", [True, False])
def test_prediction_intervals_cover(relatives):
    covered = []
    for seed in range(300):
        tree = simulate_tree(150, random_state=seed)
        data = simulate_traits(tree, 3, "lambda", 0.7, seed).sample(frac=1, random_state=seed)
        X, y = data[["x1", "x2"]], data.x1 + data.x3
        interval = PGLS(tree, relatives=relatives).fit(X[30:], y[30:]).predict_interval(X[:30])
        covered.append(y[:30].between(interval.lower, interval.upper).mean())
    assert 0.93 <= np.mean(covered) <= 0.97


FIRST = X.index[0]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (X.to_numpy(), y, "rows of X are unnamed"),
        (X.reset_index(drop=True), y.reset_index(drop=True), "rows of X are unnamed"),
        (X, y.to_numpy(), "rows of y are unnamed"),
        (X.rename({FIRST: "Genos sp1"}), y, r"Genos sp1 \(nearest tip: Genus sp1\)"),
        (X, y[1:], f"only in X: {FIRST}"),
        (pd.concat([X, X[:1].rename(lambda name: name.replace(" ", "_"))]), y, f"Duplicate.* X: {FIRST}"),
        (X, pd.concat([y, y[:1]]), f"Duplicate species in y: {FIRST}"),
        (X.assign(x1=X.x1[1:]), y, f"in x1 for {FIRST}"),
        (X.assign(x1=X.x1[1:]).astype("Float64"), y, f"in x1 for {FIRST}"),
        (X, y[1:].reindex(y.index), f"y has missing or infinite values for {FIRST}"),
        (X.assign(diet="leaves"), y, "dates in diet"),
        (X.assign(total=X.x0 - 2 * X.x2 + 1), y, "total follows from x0, x2"),
        (X.assign(level=X.x0.round().astype("category")), y, "dates in level"),
        (X[:4], y[:4], "4 species are too few"),
    ],
)
def test_bad_tables_name_their_fault(X, y, message):
    with pytest.raises(InputError, match=message):
        PGLS(TREE).fit(X, y)


def test_tips_at_distance_zero(write):
    tree = read_tree(write("t", "((e:1,(a:0,f:2,b:0):1):1,(c:1,d:1):1);"))
    y = pd.Series([1.0, 2, 5, 4, 3, 7], list("abcdef"))
    X = y.to_frame()[[]]
    for model in ("BM", "OU", "kappa", "delta", "EB"):
        with pytest.raises(InputError, match="a, b: at distance zero"):
            PGLS(tree, model).fit(X, y)
    fit = PGLS(tree).fit(X, y)
    C = dense.covariance(tree, "abcdef", "lambda", fit.parameter_)
    assert fit.log_likelihood_ == pytest.approx(dense.gls(C, np.ones((6, 1)), y.to_numpy())[2])


def test_an_unbounded_likelihood_and_an_extreme_parameter_are_told_apart(write):
    y = pd.Series([1.0, 1, 4, 3, 7], list("abcde"))
    twins = read_tree(write("t", "((a:0,b:0):1,(c:.5,(d:.2,e:.2):.3):.5);"))
    assert PGLS(twins).fit(y.to_frame()[[]], y).parameter_on_bound_
    with pytest.raises(InputError, match="too extreme"):
        PGLS(twins.prune(list("acde")), "OU", 1000).fit(y[list("acde")].to_frame()[[]], y[list("acde")])


def test_a_constant_response_has_no_slope_to_test():
    assert PGLS(TREE).fit(X, y * 0 + 0.1).summary().p_value[1:].isna().all()


def test_the_interval_of_a_rate_follows_the_tree_s_units():
    ends = [np.multiply(PGLS(TREE.rescale(h), "OU").fit(X, y).parameter_interval(), h) for h in (1, 1e12)]
    assert_allclose(*ends, rtol=1e-6)


def test_species_may_be_numbered():
    numbered = Tree(TREE.parent, TREE.length, map(str, range(1, 41)))
    X_, y_ = (data.loc[TREE.names].set_axis(pd.RangeIndex(1, 41)) for data in (X, y))
    for tree, twin in ((numbered, TREE), (None, None)):
        shuffled = y_[::-1].set_axis(y_.index[::-1].astype("Int64"))
        assert_allclose(PGLS(tree).fit(X_, shuffled).coef_, PGLS(twin).fit(X, y).coef_)
