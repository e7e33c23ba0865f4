"""Traits simulated on a tree."""

import numpy as np
import pandas as pd

from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.evolution import evolution
from phylolearn.covariance.lineages import Lineages
from phylolearn.errors import InputError
from phylolearn.tree.tree import Tree


def simulate_traits(
    tree: Tree,
    n_traits: int = 1,
    model: str = "BM",
    parameter: float | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> pd.DataFrame:
    """Independent traits x1, x2, ... that start at 0 and evolve at rate 1, with one row a tip."""
    if parameter is not None:
        evolution(model).check(parameter)
    elif evolution(model).grid:
        raise InputError(f"Simulating under the {model} model needs its parameter.")
    covariance = Covariance(Lineages(tree, np.arange(len(tree)), root=0), model, parameter)
    noise = np.random.default_rng(random_state).standard_normal((len(tree), n_traits))
    columns = [f"x{number}" for number in range(1, n_traits + 1)]
    return pd.DataFrame(covariance.colour(noise), index=tree.names, columns=columns)
