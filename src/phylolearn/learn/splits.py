"""The folds that all of a study's learners share, and preprocessing that sees training rows only."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from phylolearn.arrays import Ints
from phylolearn.covariance.design import Design
from phylolearn.learn.folds import CladeKFold
from phylolearn.learn.pca import PhyloPCA, ProcessPCA
from phylolearn.learn.scalers import MapMinMax, MapStd
from phylolearn.tree.tree import Tree

SCHEMES = ("random", "clades")
Steps = Sequence[str | dict[str, dict[str, Any]]]


def split(tree: Tree, X: pd.DataFrame, scheme: str, n_folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    folds = CladeKFold(tree, n_folds) if scheme == "clades" else KFold(n_folds, shuffle=True, random_state=seed)
    return list(folds.split(X))


def prepare(
    tree: Tree | None, steps: Steps, train: pd.DataFrame, test: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables after the steps. Columns that tell the training rows nothing new are left out."""
    train, test = _informative(train, test)
    if not steps or not train.shape[1]:
        return train, test
    for step in steps:
        transformer = _transformer(tree, step).fit(train)
        train, test = transformer.transform(train), transformer.transform(test)
    return _informative(train, test)


def _informative(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    kept = np.flatnonzero(Design(train.to_numpy()).kept)[: max(len(train) - 3, 0)]
    return (train, test) if len(kept) == train.shape[1] else (train.iloc[:, kept], test.iloc[:, kept])


def _transformer(tree: Tree | None, step: str | dict[str, dict[str, Any]]) -> Any:
    name, arguments = (step, {}) if isinstance(step, str) else next(iter(step.items()))
    if name == "PhyloPCA":
        return PhyloPCA(tree, **arguments)
    if name == "MapMinMax":
        return MapMinMax(tuple(arguments.get("feature_range", (-1, 1))))
    return {"MapStd": MapStd, "ProcessPCA": ProcessPCA}[name](**arguments)
