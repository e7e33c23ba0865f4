"""What is inside the learners, fitted to all species; and the predictors' principal components and map."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import phylolearn as pl
from phylolearn.analyses.declaration import Analysis, Figure, Inputs, Output, Table, joined, labelled
from phylolearn.analyses.fit_tables import glossary
from phylolearn.io.store import Tables
from phylolearn.study.dataset import Sample
from phylolearn.study.settings import Study
from phylolearn.tree.tree import Tree

SOLVER_STEPS = 1000


def run(inputs: Inputs) -> Tables:
    dataset, seed = inputs.dataset, inputs.study.seed
    samples = [dataset.sample(target) for target in dataset.questions.targets]
    terms, X = dataset.predictors()
    if X.shape[1] == 1:  # a lone predictor is joined by the targets
        X = pd.concat([X, *(sample.y for sample in samples)], axis=1).dropna(axis=1, thresh=0.8 * len(X)).dropna()
        X = X if X.shape[1] > 1 else samples[0].X.join(samples[0].y)
    parts = [part for sample in samples for part in (*_lasso_and_tree(sample), *solver_curves(sample, seed))]
    return joined([*parts, *_components(dataset.brownian_tree, X), *_map(X, seed), {"glossary": glossary(terms)}])


def _lasso_and_tree(sample: Sample) -> Iterator[Tables]:
    X, y = sample.X, sample.y
    for form, tree in (("ordinary", None), ("phylogenetic", sample.tree)):
        path = pl.PhyloElasticNet(tree, l1_ratio=1).fit(pl.MapStd().fit_transform(X), y).path()
        long = {"alpha": np.tile(path.index, path.shape[1]), "term": path.columns.repeat(len(path))}
        yield {
            "lasso_paths": labelled(
                pd.DataFrame(long | {"estimate": path.to_numpy().T.ravel()}), target=y.name, form=form
            )
        }
    model = pl.PhyloTreeRegressor(sample.tree, min_samples_leaf=int(np.clip(len(X) // 4, 2, 5)))
    yield {"regression_tree": labelled(model.fit(X, y).nodes(), target=y.name)}


def solver_curves(sample: Sample, seed: int) -> Iterator[Tables]:
    """The network's loss at each step of each solver, from one start; and where each ends."""
    from phylolearn.learn.cross_validation import network_solvers

    X, y = sample.X, sample.y
    for solver in network_solvers(X):
        fit = pl.PhyloMLPRegressor(
            sample.tree, relatives=False, solver=solver, max_iter=SOLVER_STEPS, random_state=seed
        )
        curve = pd.DataFrame({"loss": fit.fit(X, y).loss_curve_}).rename_axis("step")
        end = {"lambda": fit.parameter_, "steps": fit.n_iter_, "loss": fit.loss_curve_[-1]}
        end |= {"training_rmse": np.sqrt(((fit.predict(X) - y) ** 2).mean()), "n_species": len(y)}
        tables = {"solvers": curve, "network": pd.DataFrame([end])}
        yield {name: labelled(table, target=y.name, solver=solver) for name, table in tables.items()}


def _components(tree: Tree, X: pd.DataFrame) -> Iterator[Tables]:
    """Loadings with each component's share of variance, and the first two scores."""
    for form, used in (("ordinary", None), ("phylogenetic", tree)):
        pca = pl.PhyloPCA(used, standardize=True).fit(X)
        yield {"pca_scores": labelled(pca.transform(X).iloc[:, :2], form=form)}
        parts = zip(pca.get_feature_names_out(), pca.components_, pca.explained_variance_ratio_, strict=True)
        for component, axis, share in parts:
            loadings = pd.DataFrame({"share": share, "term": X.columns, "loading": axis, "n_species": len(X)})
            yield {"pca": labelled(loadings, form=form, component=component)}


def _map(X: pd.DataFrame, seed: int) -> Iterator[Tables]:
    """The code vectors in the predictors' own units, and each species' unit."""
    scaler = pl.MapStd().fit(X)
    som = pl.SelfOrganizingMap(random_state=seed).fit(scaler.transform(X))
    units = som.predict(scaler.transform(X))
    counts = np.bincount(units, minlength=len(som.positions_))
    codes = scaler.inverse_transform(pd.DataFrame(som.components_, columns=X.columns)).to_numpy()
    yield {"som_units": units.reset_index()}
    for unit, ((x, y), code) in enumerate(zip(som.positions_, codes, strict=True)):
        values = pd.DataFrame({"term": X.columns, "value": code})
        yield {"som_codes": labelled(values, unit=unit, x=x, y=y, n_species=counts[unit])}


def outputs(study: Study) -> Iterator[Output]:
    yield Figure(
        "lasso_paths",
        "Lasso paths",
        "Coefficients of the standardised predictors, in the target's units, as the lasso's penalty falls to zero. The "
        "first 16 to enter are named; any others are grey.",
    )
    caption = "Phylogenetic regression trees of depth three, with each leaf's value in the target's units."
    yield Figure("regression_tree", "Regression trees", caption)
    yield Figure(
        "solvers",
        "Network solvers",
        "The network's loss on all species at each step of the solvers from one start, for up to 1,000 steps. "
        "Levenberg-Marquardt is left out beyond 20 predictors.",
    )
    yield Table(
        "network",
        "Network solvers",
        "Where each solver ends on all species. The training error says nothing of new species.",
        {"solver": "Solver", "n_species": "n", "lambda": "Lambda", "steps": "Steps", "loss": "Loss"}
        | {"training_rmse": "Training RMSE"},
    )
    caption = (
        "Ordinary and phylogenetic principal components of the predictors' correlations. A lone predictor is joined by "
        "the targets. The phylogenetic shares are of evolutionary variance."
    )
    columns = {
        "form": "Form",
        "component": "Component",
        "share": "Share of variance",
        "term": "Term",
        "loading": "Loading",
    }
    yield Figure("pca", "Principal components", caption, ("pca", "pca_scores", "taxa"))
    yield Table("pca", "Principal components", caption, columns)
    yield Figure(
        "som_codes",
        "Self-organising map, code vectors",
        "The code vector of each unit of a self-organising map of the standardised predictors. A wedge's radius runs "
        "from that predictor's lowest to its highest value on the map. Up to 16 are drawn. Grey units hold no species.",
    )
    caption = "Each species on its nearest unit, with the unit's count."
    yield Figure("som_species", "Self-organising map, species", caption, ("som_codes", "som_units", "taxa"))


ANALYSIS = Analysis(
    "inspect_models", 70, "Inside the learners", lambda study: study.targets, run, outputs, keys=("seed",)
)
