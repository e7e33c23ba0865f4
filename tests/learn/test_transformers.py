"""The lecture's worked examples, and the self-organising map."""

import dense
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from phylolearn import InputError, MapMinMax, MapStd, PhyloPCA, ProcessPCA, SelfOrganizingMap
from phylolearn.learn.som_kernel import train

SLIDE_16 = np.array([[1, 2, 4], [1, 1, 1], [3, 2, 2], [0, 0, 0]]).T
TREE = dense.awkward_tree(0)


def test_princomp():
    points = np.column_stack([np.arange(1, 7)] * 2)
    pca = PhyloPCA(None).fit(points)
    assert_allclose(pca.explained_variance_, [7, 0])
    assert_allclose(pca.transform(points)[:, 0], [-3.5355, -2.1213, -0.7071, 0.7071, 2.1213, 3.5355], atol=1e-4)


def test_mapminmax():
    expected = [[-1, -1 / 3, 1], [-1, -1, -1], [1, -1, -1], [-1, -1, -1]]
    assert_allclose(MapMinMax().fit_transform(SLIDE_16).T, expected)
    assert_allclose(MapMinMax((0, 3)).fit_transform(SLIDE_16)[:, 0], [0, 1, 3])


def test_mapstd():
    assert_allclose(MapStd().fit_transform(SLIDE_16).T[:2], [[-0.8729, -0.2182, 1.0911], [0, 0, 0]], atol=1e-4)
    moved = MapStd(mean=5, std=2).fit_transform(SLIDE_16)
    assert_allclose([*moved.mean(axis=0), moved[:, 0].std(ddof=1)], [5, 5, 5, 5, 2])


def test_processpca():
    x = np.array([[0.8753, 0.7043, 0.4970, 0.6096, 0.0778], [1.1167, 0.7301, 1.3435, 0.6245, 0.6282]]).T
    x = np.column_stack([x, x.sum(axis=1)])
    expected = [[2.4417, 1.7450, 2.3117, 1.5006, 0.9070], [0.1388, 0.2038, 0.3090, 0.1805, 0.2769], [0] * 5]
    assert_allclose(np.abs(ProcessPCA().fit_transform(x).T), expected, atol=2e-4)
    assert_allclose(ProcessPCA().fit(x).explained_variance_ratio_, [0.985, 0.015, 0], atol=5e-4)
    assert [ProcessPCA(share).fit(x).n_components_ for share in (0.01, 0.02)] == [2, 1]


@pytest.mark.parametrize(
    "transformer", [MapMinMax(), MapStd(3, 2), ProcessPCA(), PhyloPCA(None), PhyloPCA(TREE, standardize=True)], ids=repr
)
def test_new_rows_get_the_training_settings_and_come_back(transformer):
    X = dense.regression_data(TREE)[0].assign(same=0.1)
    fitted = clone(transformer).fit(X[:15])
    new = fitted.transform(X[15:])
    pd.testing.assert_frame_equal(new, fitted.transform(X.iloc[:, ::-1])[15:])
    pd.testing.assert_frame_equal(fitted.inverse_transform(new.iloc[:, ::-1]), X[15:])


def test_map_training_agrees_with_a_plain_loop():
    rng = np.random.default_rng(0)
    X, codes, visits = rng.normal(size=(20, 3)), rng.normal(size=(5, 3)), rng.integers(20, size=200)
    apart = np.abs(np.arange(5.0)[:, None] - np.arange(5))
    rates, radii = np.linspace(0.5, 0.1, 200), np.linspace(3, 0, 200)
    train(X, fast := codes.T.copy(), apart, visits, rates, radii)
    for row, rate, radius in zip(visits, rates, radii, strict=True):
        near = apart[np.linalg.norm(codes - X[row], axis=1).argmin()] <= radius
        codes[near] += rate * (X[row] - codes[near])
    assert_allclose(fast.T, codes)


def test_the_map_keeps_neighbours_together():
    X = pd.DataFrame(np.random.default_rng(0).random((400, 2)))
    som = SelfOrganizingMap().fit(X)
    on_map, in_data = (np.linalg.norm(a[:, None] - a, axis=2) for a in (som.positions_, som.components_))
    assert np.isclose(on_map, 1).sum(axis=1).max() == 6
    assert np.corrcoef(on_map.ravel(), in_data.ravel())[0, 1] > 0.9
    misfit = ((som.inverse_transform(som.transform(X)) - X) ** 2).sum(axis=1).mean()
    assert misfit == pytest.approx(som.quantization_error_)
    assert misfit < 0.01


@pytest.mark.parametrize(("scaler", "expected"), [(MapMinMax(), [-1, 0, 1]), (MapStd(5, 2), [3, 5, 7])], ids=repr)
def test_scalers_pass_over_missing_values_and_take_repeated_species(scaler, expected):
    X = pd.DataFrame({"mass": [10, 20, 30, np.nan]}, index=list("aabc"))
    assert_allclose(scaler.fit_transform(X).mass, [*expected, np.nan])
    assert scaler.get_feature_names_out().tolist() == ["mass"]
    assert clone(scaler).set_output(transform="pandas").fit_transform(X.to_numpy()).columns.tolist() == ["x0"]
    with pytest.raises(InputError, match="in mass for c"):
        scaler.transform(X.fillna(np.inf))


@pytest.mark.parametrize("scaler", [MapMinMax((1, 1)), MapMinMax(1), MapStd(std=0), MapStd(mean=np.nan)], ids=repr)
def test_scalers_refuse_bad_settings(scaler):
    with pytest.raises(InputError, match="must"):
        scaler.fit(SLIDE_16)
