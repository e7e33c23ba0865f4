"""Models fitted to all of a study's species in order to look inside them."""

import numpy as np
import pandas as pd

from phylolearn.analyses.analysis import Data, network_solvers, stacked
from phylolearn.learn.elastic_net import PhyloElasticNet
from phylolearn.learn.mlp import PhyloMLPRegressor
from phylolearn.learn.pgls import PGLS
from phylolearn.learn.regression_tree import PhyloTreeRegressor
from phylolearn.learn.scalers import MapStd

SOLVER_STEPS = 1000


def diagnose(data: Data) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The lambda regressions' residuals, and their likelihood profiles."""
    residuals, profiles = {}, {}
    for target, y in data.Y.items():
        fit = PGLS(data.tree).fit(data.X, y)
        columns = {"predicted": fit.predict(data.X), "residual": fit.standardized_residuals()}
        residuals[target] = pd.DataFrame(columns).rename_axis("species")
        profiles[target] = fit.profile(201).to_frame()
    return stacked(residuals, "target"), stacked(profiles, "target")


def lasso_paths(data: Data) -> pd.DataFrame:
    X, paths = MapStd().fit_transform(data.X), {}
    for target, y in data.Y.items():
        for form, tree in (("ordinary", None), ("phylogenetic", data.tree)):
            path = PhyloElasticNet(tree, l1_ratio=1).fit(X, y).path()
            paths[target, form] = path.melt(var_name="term", value_name="_estimate", ignore_index=False)
    return stacked(paths, "target", "form").rename(columns={"_estimate": "estimate"})


def regression_trees(data: Data) -> pd.DataFrame:
    model = PhyloTreeRegressor(data.tree, min_samples_leaf=int(np.clip(len(data.X) // 4, 2, 5)))
    return stacked({target: model.fit(data.X, y).nodes() for target, y in data.Y.items()}, "target")


def solver_curves(data: Data, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The network's loss at each step of each solver, from one start; and where each ends."""
    curves, ends = {}, []
    for target, y in data.Y.items():
        for solver in network_solvers(data.X):
            fit = PhyloMLPRegressor(data.tree, relatives=False, solver=solver, max_iter=SOLVER_STEPS, random_state=seed)
            curves[target, solver] = pd.DataFrame({"loss": fit.fit(data.X, y).loss_curve_}).rename_axis("step")
            error = np.sqrt(((fit.predict(data.X) - y) ** 2).mean())
            ends.append((target, solver, fit.parameter_, fit.n_iter_, fit.loss_curve_[-1], error))
    columns = ["target", "solver", "lambda", "steps", "loss", "training_rmse"]
    return stacked(curves, "target", "solver"), pd.DataFrame(ends, columns=columns)
