"""Agreement with phylolm, phytools, lars and rpart. reference/make.R wrote the answers."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from dense import PARAMETERS
from numpy.testing import assert_allclose

from phylolearn import PGLS, PhyloElasticNet, PhyloPCA, PhyloTreeRegressor, phylogenetic_signal, read_tree

FOLDER = Path(__file__).parents[1] / "reference"


@pytest.fixture(scope="module", params=["dated", "undated", "polytomous"])
def case(request):
    answers = pd.read_csv(FOLDER / "answers.csv").query("case == @request.param")
    data = pd.read_csv(FOLDER / f"{request.param}.csv", index_col=0)
    r = {name: rows.value.to_numpy() for name, rows in answers.groupby("name")}
    tree = read_tree(FOLDER / f"{request.param}.nwk")
    return SimpleNamespace(tree=tree, data=data, X=data[["a", "b", "c"]], y=data.y, r=r)


@pytest.mark.parametrize("model", PARAMETERS)
def test_pgls_agrees_with_phylolm(case, model):
    log_likelihood, aic, sigma2, r_squared, *parameter = case.r[f"{model} fit"]
    # phylolm prunes first; only kappa, which counts nodes, can tell.
    tree = case.tree.prune(case.X.index) if model == "kappa" else case.tree
    fixed = PGLS(tree, model, *parameter).fit(case.X, case.y)
    for column in ("estimate", "std_error", "p_value"):
        assert_allclose(fixed.summary()[column], case.r[f"{model} {column}"], rtol=1e-6)
    assert_allclose([fixed.log_likelihood_, fixed.r_squared_], [log_likelihood, r_squared], rtol=1e-7)
    assert_allclose(fixed.sigma2_, sigma2, rtol=1e-6)

    fit = PGLS(tree, model).fit(case.X, case.y)
    assert fit.log_likelihood_ >= log_likelihood - 1e-8
    assert fit.aic_ == pytest.approx(aic, abs=1e-3)
    if parameter:
        assert fit.parameter_ == pytest.approx(parameter[0], rel=2e-3, abs=1e-4)


def test_signal_agrees_with_phytools(case):
    signal = phylogenetic_signal(case.tree, case.y)
    assert_allclose(signal.K, case.r["K"][0], rtol=1e-9)
    assert_allclose([signal.lambda_, signal.log_likelihood, signal.lambda_p_value], case.r["lambda"], rtol=2e-4)


@pytest.mark.parametrize("mode", ["cov", "corr"])
def test_pca_agrees_with_phytools(case, mode):
    pca = PhyloPCA(case.tree, standardize=mode == "corr").fit(case.data)
    assert_allclose(pca.explained_variance_, case.r[f"{mode} variance"], rtol=1e-9)
    ours, theirs = pca.transform(case.data.head()).to_numpy(), case.r[f"{mode} scores"].reshape(5, 4)
    assert_allclose(ours * np.sign(ours[0] * theirs[0]), theirs, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e6])
def test_lasso_path_agrees_with_lars(case, unit):
    path = PhyloElasticNet(case.tree, "BM", l1_ratio=1).fit(case.X, case.y * unit).path()
    assert_allclose(path.index[:-1] / unit, case.r["lasso alpha"], rtol=1e-8)
    assert_allclose(path / unit, case.r["lasso path"].reshape(-1, 3), atol=1e-8)


def test_tree_without_phylogeny_agrees_with_rpart(case):
    fit = PhyloTreeRegressor(None, max_depth=3, min_samples_leaf=4).fit(case.X, case.y)
    assert_allclose(fit.predict(case.X), case.r["rpart"], atol=1e-10)
