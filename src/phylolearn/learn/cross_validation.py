"""Held-out predictions of one learner for one target, with nested tuning."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.learn.base import PhyloRegressor
from phylolearn.learn.elastic_net import PhyloElasticNet
from phylolearn.learn.mlp import PhyloMLPRegressor
from phylolearn.learn.neighbors import PhyloKNeighborsRegressor
from phylolearn.learn.pgls import PGLS
from phylolearn.learn.regression_tree import PhyloTreeRegressor
from phylolearn.learn.splits import SCHEMES, Steps, prepare, split
from phylolearn.tree.tree import Tree

INNER_FOLDS = 3


def network_solvers(X: pd.DataFrame) -> tuple[str, ...]:
    """Those that a study can afford, the preferred first. Beyond 20 terms Levenberg-Marquardt is too slow."""
    return ("lm", "lbfgs", "gd") if X.shape[1] <= 20 else ("lbfgs", "gd")


@dataclass(frozen=True)
class Learner:
    estimator: Any
    tuned: str = ""
    settings: tuple[Any, ...] = (None,)  # the simplest model first, since it wins ties
    steps: Steps = ()


LEARNERS = {
    "baseline": Learner(PGLS),
    "linear": Learner(PGLS),
    "elastic_net": Learner(PhyloElasticNet, "alpha", (0.3, 0.1, 0.03, 0.003), ["MapStd"]),
    "tree": Learner(PhyloTreeRegressor, "max_depth", (1, 2, 3, 5)),
    "neighbors": Learner(PhyloKNeighborsRegressor, "n_neighbors", (40, 20, 10, 5), ["MapStd"]),
    "network": Learner(PhyloMLPRegressor, "alpha", (100, 30, 10, 3)),
}


def cross_validate(
    tree: Tree, X: pd.DataFrame, y: pd.Series, name: str, steps: Steps | None, n_folds: int, seed: int
) -> pd.DataFrame:
    """Each species' prediction under each kind of folds: ordinary, phylogenetic, and with relatives too."""
    learner = LEARNERS[name]
    trainer = _Trainer(learner, learner.steps if steps is None else steps, seed)
    X = X[[]] if name == "baseline" else X
    parts = []
    for scheme in SCHEMES:
        for fold, (train, test) in enumerate(split(tree, X, scheme, n_folds, seed), 1):
            known, y_known, unseen = X.iloc[train], y.iloc[train], X.iloc[test]
            inner = split(tree, known, scheme, INNER_FOLDS, seed) if learner.tuned else []
            for used in (None, tree):
                setting = trainer.tune(used, known, y_known, inner)
                fitted, new = prepare(used, trainer.steps, known, unseen)
                model, unit = trainer.fit(used, fitted, y_known, setting)
                for form in ("phylogenetic", "relatives") if used else ("ordinary",):
                    predicted = unit * model.set_params(relatives=form == "relatives").predict(new)
                    keys = {"target": y.name, "folds": scheme, "learner": name, "form": form, "fold": fold}
                    rows = {"species": unseen.index, "setting": np.nan if setting is None else setting}
                    values = {"observed": y.to_numpy()[test], "predicted": predicted.to_numpy()}
                    parts.append(pd.DataFrame(keys | rows | values))
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class _Trainer:
    learner: Learner
    steps: Steps
    seed: int

    def fit(self, tree: Tree | None, X: pd.DataFrame, y: pd.Series, setting: Any) -> tuple[PhyloRegressor, float]:
        """A model of y in units of its SD, so that a setting means the same for any target; and that unit."""
        arguments: dict[str, Any] = {}
        estimator = self.learner.estimator if X.shape[1] else PGLS
        if X.shape[1] and self.learner.tuned:
            arguments[self.learner.tuned] = min(setting, len(y)) if estimator is PhyloKNeighborsRegressor else setting
        if estimator is PhyloMLPRegressor:
            arguments |= {"random_state": self.seed, "solver": network_solvers(X)[0]}
        unit = float(y.std()) or 1.0
        return estimator(tree, **arguments).fit(X, y / unit), unit

    def tune(self, tree: Tree | None, X: pd.DataFrame, y: pd.Series, folds: list[Any]) -> Any:
        errors = np.zeros(len(self.learner.settings))
        for train, test in folds:
            fitted, new = prepare(tree, self.steps, X.iloc[train], X.iloc[test])
            y_train, y_test = y.iloc[train], y.to_numpy()[test]
            for number, setting in enumerate(self.learner.settings):
                model, unit = self.fit(tree, fitted, y_train, setting)
                errors[number] += ((unit * model.predict(new).to_numpy() - y_test) ** 2).sum()
        return self.learner.settings[int(np.argmax(errors <= errors.min() * (1 + 1e-9)))]
