"""Body masses for species that have none."""

import numpy as np
import pandas as pd

from phylolearn.covariance.design import Design
from phylolearn.covariance.gls import fit_covariance
from phylolearn.covariance.structure import Structure
from phylolearn.errors import InputError
from phylolearn.stats.rows import tip_order
from phylolearn.tree.tree import Tree


def impute(values: pd.Series, tree: Tree | None) -> pd.Series:
    """Fill gaps from relatives, by an intercept-only lambda fit; without a tree, with the mean."""
    known, gaps = values.dropna(), values.index[values.isna()]
    if len(known) < 3:
        raise InputError(f"Only {len(known)} species have a mass, which is too few to impute the others.")
    if tree is None or gaps.empty:
        return values.fillna(known.mean())
    order, lineages = tip_order(tree, known)
    y = known.to_numpy()[order]
    covariance = fit_covariance(lineages, Structure("lambda"), Design(np.empty((len(y), 0))), y).covariance
    mean = covariance.mean(y)
    return values.fillna(pd.Series(mean + covariance.condition(y - mean, tree.find(gaps))[0], gaps))
