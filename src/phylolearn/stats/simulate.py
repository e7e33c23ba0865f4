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
    """Simulate independent traits that start at 0 and evolve at rate 1.

    Parameters
    ----------
    tree : Tree
    n_traits : int
    model : {"BM", "lambda", "OU", "kappa", "delta", "EB"}
    parameter : float, optional
        The model's parameter. Every model but BM needs one.
    random_state : int or numpy Generator, optional

    Returns
    -------
    DataFrame
        One row a tip, with the columns x1, x2, ...

    References
    ----------
    Felsenstein 1985, The American Naturalist 125: 1-15.

    Examples
    --------
    >>> from phylolearn import simulate_tree
    >>> simulate_traits(simulate_tree(50), 2, "lambda", 0.5).shape
    (50, 2)
    """
    if parameter is not None:
        evolution(model).check(parameter)
    elif evolution(model).grid:
        raise InputError(f"Simulating under the {model} model needs its parameter.")
    covariance = Covariance(Lineages(tree, np.arange(len(tree)), root=0), model, parameter)
    noise = np.random.default_rng(random_state).standard_normal((len(tree), n_traits))
    columns = [f"x{number}" for number in range(1, n_traits + 1)]
    return pd.DataFrame(covariance.colour(noise), index=tree.names, columns=columns)
