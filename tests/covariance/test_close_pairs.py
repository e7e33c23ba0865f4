"""Tips at nearly no distance must not decide a fit, and must not disturb one that they do not decide."""

import dense
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from phylolearn import PGLS, Tree, regress, simulate_traits, simulate_tree
from phylolearn.covariance.covariance import SingularError


def with_close_pairs(seed, pairs, gap):
    """Thirty species, of which some sisters are moved to this distance from their ancestor."""
    tree = simulate_tree(30, random_state=seed)
    length = tree.length.copy()
    for tip in tree.tips[:-1][np.diff(tree.parent[tree.tips]) == 0][:pairs]:
        length[tree.parent[tip]] += length[tip] - gap
        length[[tip, tip + 1]] = gap
    return Tree(tree.parent, length, tree.names)


def coalescent_tree(n, rng):
    """Kingman's, whose youngest pairs are very close."""
    clades, age = [(0.0, [])] * n, 0.0
    for count in range(n, 1, -1):
        age += rng.exponential(2 / (count * (count - 1)))
        clades.append((age, [clades.pop(rng.integers(len(clades))) for _ in range(2)]))
    parent, length, pending = [], [], [(-1, age, clades[0])]
    while pending:
        above, above_age, (age, children) = pending.pop()
        pending += [(len(parent), age, child) for child in children]
        parent.append(above)
        length.append(above_age - age)
    return Tree(parent, length, [f"t{number}" for number in range(n)])


def sisters(gap):
    """Data with a slope of 0.5, but for a pair whose own slope is 2."""
    tree = with_close_pairs(1, 1, gap)
    data = simulate_traits(tree, 2, "lambda", 0.995).eval("y = x1 / 2 + x2 / 4")
    one, other = (tree.names[at] for at in np.flatnonzero(tree.length[tree.tips] == gap))
    data.loc[other] = data.loc[one] + pd.Series({"x1": 0.03, "x2": 0, "y": 0.06})
    return tree, data, f"{one}.* {other}"


@pytest.mark.parametrize("gap", [1e-9, 0])
def test_one_pair_does_not_decide_the_slope(gap):
    tree, data, pair = sisters(gap)
    for options in ({}, {"model": "BM", "noise": True}, {"method": "REML"}):
        fit = regress("y ~ x1", data, tree, **options)
        assert fit.coefficients.estimate["x1"] == pytest.approx(0.5, abs=0.15)
    with pytest.raises(SingularError, match=pair):
        regress("y ~ x1", data, tree, model="BM")
    with pytest.raises(SingularError, match=pair):
        PGLS(tree, "BM").fit(data[["x1"]], data.y)


@pytest.mark.parametrize(("pairs", "slopes", "gap"), [(1, 1, 1e-4), (1, 1, 1e-8), (2, 1, 1e-6), (3, 3, 1e-6)])
def test_unrelated_traits_are_not_linked_by_close_pairs(pairs, slopes, gap):
    p_values, noted = [], 0
    for seed in range(100):
        tree = with_close_pairs(seed, pairs, gap)
        fit = regress(f"x{slopes + 1} ~ .", simulate_traits(tree, slopes + 1, "lambda", 0.9, seed), tree)
        p_values.append(fit.coefficients.p_value["x1"])
        noted += any("lambda stops at 0.99" in note for note in fit.notes)
    assert noted
    assert np.mean(np.array(p_values) < 0.05) < 0.2  # about 0.1 without any pair, and 0.4 without the guard
    assert np.mean(np.array(p_values) < 1e-6) <= 0.01


def test_a_pair_that_moves_a_brownian_slope_by_two_standard_errors_is_refused():
    refused = 0
    for seed in range(40):
        tree = with_close_pairs(seed, 1, 1e-4)
        try:
            fit = regress("x2 ~ x1", simulate_traits(tree, 2, "lambda", 0.9, seed), tree, model="BM")
            assert fit.coefficients.p_value["x1"] > 1e-4
        except SingularError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("n", [30, 200])
def test_brownian_data_on_a_coalescent_tree_are_left_alone(n):
    for seed in range(8):
        tree = coalescent_tree(n, np.random.default_rng(seed))
        data = simulate_traits(tree, 2, random_state=seed)
        expected = dense.gls(dense.brownian(tree, data.index), dense.with_intercept(data.x1), data.x2.to_numpy())
        brownian, estimated = (regress("x2 ~ x1", data, tree, model=model) for model in ("BM", "lambda"))
        assert_allclose(brownian.coefficients.estimate, expected[0], rtol=1e-5)
        assert estimated.log_likelihood > expected[2] - 1e-6


@pytest.mark.parametrize("gap", [1.1e-3, 2e-3])
def test_a_pair_a_little_further_apart_counts_only_if_it_contradicts_the_rest(gap):
    tree = with_close_pairs(1, 1, gap * simulate_tree(30, random_state=1).height)
    data = simulate_traits(tree, 2).eval("y = x1 / 2 + x2 / 4")
    one, other = (tree.names[at] for at in np.argsort(tree.length[tree.tips])[:2])
    data.loc[other] = data.loc[one] + pd.Series({"x1": 1.0, "x2": 0, "y": 0.5})
    assert regress("y ~ x1", data, tree, model="BM").coefficients.estimate["x1"] == pytest.approx(0.5, abs=0.05)
    data.loc[other, "y"] += 1.5
    with pytest.raises(SingularError, match=f"{one}.* {other}"):
        regress("y ~ x1", data, tree, model="BM")


def test_the_last_pair_of_a_ladder_is_checked_by_its_neighbours():
    tree = simulate_tree(500, "ladder")
    for seed in range(10):
        data = simulate_traits(tree, 11, "lambda", 0.5, seed)
        assert regress("x11 ~ .", data, tree, model="BM").n_species == 500
