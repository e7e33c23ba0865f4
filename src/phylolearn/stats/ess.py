"""Effective sample size."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from phylolearn.covariance.covariance import Covariance
from phylolearn.errors import InputError, unknown
from phylolearn.stats.rows import tip_order
from phylolearn.tree.tree import Tree

KINDS = ("mean", "regression", "information")


def effective_sample_size(tree: Tree | None, species: Iterable[str] | None = None, kind: str = "mean") -> float:
    """How many independent species these (by default, all tips) are worth under Brownian motion.

    Parameters
    ----------
    tree : Tree or None
        Its root stays where it is, whichever species are chosen. With None, species are independent.
    species : list of str, optional
    kind : {"mean", "regression", "information"}
        What the species are to estimate.

    Returns
    -------
    float

    References
    ----------
    Ané 2008, Annals of Applied Statistics 2: 1078-1102. Bartoszek 2016, Journal of Theoretical Biology 407: 371-386.

    Examples
    --------
    >>> from phylolearn import Tree
    >>> tree = Tree([-1, 0, 1, 1, 0], [0, 0.5, 0.5, 0.5, 1], ["a", "b", "c"])
    >>> round(effective_sample_size(tree), 2)
    2.33
    """
    if kind not in KINDS:
        raise unknown("Unknown kind", kind, KINDS)
    if species is None:
        if tree is None:
            raise InputError("Without a tree, name the species.")
        species = tree.names
    names = [species] if isinstance(species, str) else list(species)
    n = len(names)
    if n == 0 or tree is None:
        return float(n)
    _, lineages = tip_order(tree, pd.DataFrame(index=pd.Index(names, dtype=object)), "the subset", root=0)
    covariance = Covariance(lineages)
    variance = covariance.variance
    if kind == "mean":
        return float((covariance.whiten(np.sqrt(variance)) ** 2).sum())
    if kind == "regression":
        _, given_others = covariance.condition(np.zeros(n))
        return float(1 + (n - 1) / n * (given_others / variance).sum())
    log_det_correlation = covariance.log_det - np.log(variance).sum()
    return float(1 + (n - 1) / np.log(np.e - log_det_correlation / 2))
