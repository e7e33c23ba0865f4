"""Whatever has a row a species comes back under the user's own labels, in the user's order."""

import dense
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier

import phylolearn as pl

TREE = dense.awkward_tree(5, 60)
X, y = dense.regression_data(TREE, share=0.8)
WITH_TREE = [pl.PGLS, pl.PhyloElasticNet, pl.PhyloTreeRegressor, pl.PhyloKNeighborsRegressor, pl.PhyloMLPRegressor]
WITH_TREE += [pl.ESSPocketPerceptron, pl.ESSGuidedPerceptron, pl.PhyloPCA]
ESTIMATORS = [kind(tree) for kind in WITH_TREE for tree in (TREE, None)]
ESTIMATORS += [pl.ProcessPCA(), pl.MapMinMax(), pl.MapStd(), pl.SelfOrganizingMap((3, 3))]
each = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)


def results(estimator, training, new):
    """Each method's result, with the labels that it should have."""
    response = y > y.median() if is_classifier(estimator) else y
    fit = clone(estimator).fit(training, response)
    for method in ("predict", "predict_interval", "decision_function", "transform"):
        if hasattr(fit, method):
            yield getattr(fit, method)(new), new.index
    if hasattr(fit, "transform"):
        yield fit.inverse_transform(fit.transform(new)), new.index
        yield clone(estimator).fit_transform(training), training.index
    if hasattr(fit, "standardized_residuals"):
        yield fit.standardized_residuals(), training.index


def as_typed(table, seed):
    return table.sample(frac=1, random_state=seed).rename(lambda name: name.replace(" ", "_")).rename_axis("taxon")


@each
@pytest.mark.parametrize("table", [X, X.x1], ids=["table", "series"])
def test_rows_keep_their_labels_and_their_values(estimator, table):
    new = as_typed(table, 2).iloc[[*range(20), 0]]  # one species twice
    tidy, typed = results(estimator, table, table), results(estimator, as_typed(table, 1), new)
    for (expected, _), (result, labels) in zip(tidy, typed, strict=True):
        pd.testing.assert_index_equal(result.index, labels)
        assert_allclose(result.astype(float), expected.loc[labels.str.replace("_", " ")].astype(float), atol=1e-9)


def test_residuals_keep_numbers_as_labels():
    numbers = np.random.default_rng(0).permutation(len(y)) + 100
    residuals = pl.PGLS(None).fit(X.set_axis(numbers), y.set_axis(numbers)[::-1]).standardized_residuals()
    pd.testing.assert_series_equal(residuals, pl.PGLS(None).fit(X, y).standardized_residuals().set_axis(numbers))


def test_clade_folds_are_positions_in_the_user_s_order():
    for train, test in pl.CladeKFold(TREE, 3).split(as_typed(X, 1)):
        assert test.tolist() == sorted(test)
        assert train.tolist() == sorted(set(range(len(X))) - set(test))


@pytest.mark.parametrize("model", ["lambda", "BM"])
def test_columns_named_like_results_are_told_apart(model):
    plain = pl.PGLS(TREE, model).fit(X, y)
    odd = pl.PGLS(TREE, model).fit(X.set_axis(["intercept", "sigma2", "parameter"], axis=1), y)
    assert odd.summary().index.tolist() == ["intercept", "`intercept`", "sigma2", "parameter"]
    columns = ["intercept", "`intercept`", "`sigma2`", "`parameter`", "sigma2"] + ["parameter"] * (model != "BM")
    assert odd.bootstrap(3).columns.tolist() == columns
    assert_allclose(odd.summary(), plain.summary())
    assert_allclose(odd.bootstrap(3), plain.bootstrap(3))
