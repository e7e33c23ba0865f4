import dense
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from phylolearn import (
    Tree,
    effective_sample_size,
    ess_accuracy,
    phylogenetic_signal,
    simulate_traits,
    simulate_tree,
    weighted_accuracy,
)
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.lineages import Lineages
from phylolearn.covariance.prefix_kernel import build_segments, prefix_forms
from phylolearn.stats.ess import KINDS

seeds = st.integers(0, 10_000)
models = st.sampled_from(list(dense.PARAMETERS.items()))
SMALL = Tree([-1, 0, 1, 1, 0], [0, 0.5, 0.5, 0.5, 1], "abc")


@given(seeds, models, st.integers(2, 25), st.booleans())
def test_the_operator_agrees_with_the_matrix(seed, model, size, clumped):
    tree, rng = dense.awkward_tree(seed), np.random.default_rng(seed)
    start = rng.integers(26 - size)
    tips = np.arange(start, start + size) if clumped else np.sort(rng.permutation(25)[:size])
    others = rng.permutation(np.setdiff1d(np.arange(25), tips))
    names = np.array(tree.names)
    full = dense.covariance(tree, names[tips], *model, further=names[others])
    C, cross, inverse = full[:size, :size], full[size:, :size], np.linalg.inv(full[:size, :size])
    fast = Covariance(Lineages(tree, tips), *model)
    W, values = fast.whiten(np.eye(size)), rng.normal(size=(size, 2))

    assert_allclose(W.T @ W, inverse, atol=1e-9)
    assert_allclose(fast.log_det, np.linalg.slogdet(C)[1], atol=1e-9)
    assert_allclose(fast.colour(W), np.eye(size), atol=1e-9)
    assert_allclose(fast.solve(values), inverse @ values, atol=1e-9)
    mean, variance = fast.condition(values, others)
    assert_allclose(mean, cross @ inverse @ values, atol=1e-9)
    assert_allclose(variance, (full[size:, size:] - cross @ inverse @ cross.T).diagonal(), atol=1e-9)
    assert_allclose(fast.variance_at(others), full.diagonal()[size:], atol=1e-9)

    segments = build_segments(fast.lineages.left, fast.lineages.right, fast.weights)
    for rows in (rng.permutation(size)[: size // 2], rng.permutation(size)):
        expected = inverse[np.ix_(rows, rows)].cumsum(axis=0).cumsum(axis=1).diagonal()
        assert_allclose(prefix_forms(segments, fast.unscale, inverse.diagonal().copy(), rows), expected, atol=1e-9)


def test_strong_selection_on_tips_of_unequal_depth():
    tree = dense.awkward_tree(3)
    lineages = Lineages(tree, np.arange(25))
    alpha = 50 / lineages.height
    W = Covariance(lineages, "OU", alpha).whiten(np.eye(25))
    assert_allclose(W @ dense.covariance(tree, tree.names, "OU", alpha) @ W.T, np.eye(25), atol=1e-9)


def test_segments_stay_shallow_on_a_ladder():
    fast = Covariance(Lineages(simulate_tree(4096, "ladder"), np.arange(4096)))
    join = build_segments(fast.lineages.left, fast.lineages.right, fast.weights).join
    segments, levels = np.arange(4096), 0
    while len(segments := join[segments][join[segments] >= 0]):
        levels += 1
    assert levels < 30


@pytest.mark.parametrize(("kind", "value"), list(zip(KINDS, [2.333333, 2.666667, 2.901930], strict=True)))
def test_ess_worked_example(kind, value):
    assert effective_sample_size(SMALL, kind=kind) == pytest.approx(value, abs=1e-6)
    assert effective_sample_size(SMALL, [], kind) == 0
    assert effective_sample_size(None, ["a", "b"], kind) == 2


@given(seeds, st.sampled_from(KINDS), st.integers(1, 25))
def test_ess_of_a_subset_keeps_the_root(seed, kind, size):
    tree = dense.awkward_tree(seed)
    species = tree.names[:size]
    expected = dense.ess(dense.brownian(tree, species), kind)
    assert effective_sample_size(tree, species[::-1], kind) == pytest.approx(expected, rel=1e-9)


def test_accuracies():
    truth, predicted = pd.Series({"a": 1, "b": 0, "c": 1}), pd.Series({"c": 0, "b": 0, "a": 1})
    assert ess_accuracy(SMALL, truth, predicted) == pytest.approx((4 / 3) / (4 / 3 + 1))
    assert weighted_accuracy(SMALL, truth, predicted) == pytest.approx((2 / 3 + 2 / 3) / (7 / 3))
    assert ess_accuracy(None, truth, predicted) == pytest.approx(2 / 3)
    assert ess_accuracy(SMALL, truth, truth) == 1


def test_signal_tests_hold_their_level_and_find_signal():
    tree = simulate_tree(60)
    noise = simulate_traits(tree, 200, "lambda", 0)
    signals = [phylogenetic_signal(tree, noise[name], 99, seed) for seed, name in enumerate(noise)]
    assert 2 <= sum(signal.K_p_value <= 0.05 for signal in signals) <= 21
    assert sum(signal.lambda_p_value <= 0.05 for signal in signals) <= 21
    brownian = phylogenetic_signal(tree, simulate_traits(tree).x1)
    assert brownian.K_p_value == 0.001
    assert brownian.lambda_p_value < 0.001
