"""Phylogenetic signal of one trait."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.gls import fit_covariance
from phylolearn.covariance.profile import Profile
from phylolearn.covariance.structure import Structure
from phylolearn.errors import InputError, require_count
from phylolearn.stats.rows import as_series, numbers, tip_order
from phylolearn.tree.tree import Tree

VALUES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Signal:
    """What `phylogenetic_signal` finds."""

    K: float  # Blomberg's
    K_p_value: float  # by permutation
    lambda_: float  # Pagel's
    lambda_p_value: float  # likelihood ratio against lambda = 0
    log_likelihood: float
    lambda_on_bound: bool


def phylogenetic_signal(tree: Tree, y: pd.Series, permutations: int = 999, random_state: int | None = 0) -> Signal:
    """Measure how much relatives resemble each other in a trait, by Blomberg's K and Pagel's lambda.

    Parameters
    ----------
    tree : Tree
    y : Series
        The trait, indexed by species.
    permutations : int
        For the test of K. With 0, K has no p-value.
    random_state : int, optional
        The seed of the permutations.

    Returns
    -------
    Signal
        With `K`, `K_p_value`, `lambda_`, `lambda_p_value` (a likelihood ratio against 0), `log_likelihood` and
        `lambda_on_bound`.

    References
    ----------
    Blomberg, Garland and Ives 2003, Evolution 57: 717-745. Pagel 1999, Nature 401: 877-884.

    Examples
    --------
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(200)
    >>> signal = phylogenetic_signal(tree, simulate_traits(tree)["x1"])
    >>> round(signal.lambda_, 1), signal.K_p_value
    (1.0, 0.001)
    """
    require_count("permutations", permutations, 0)
    series = as_series(y)
    if tree is None or len(series) < 3:
        raise InputError("Phylogenetic signal needs a tree and at least three species.")
    order, lineages = tip_order(tree, series, "y")
    values = numbers(series, "y")[order]
    if np.ptp(values) == 0:
        raise InputError(f"{series.name or 'y'} is the same for every species, so it has no signal.")
    values -= values.mean()
    n = len(values)

    brownian = Covariance(lineages)
    observed = _blomberg_k(brownian, values[:, None])[0]
    rng = np.random.default_rng(random_state)
    as_large = 0
    block = max(VALUES_AT_ONCE // n, 4)
    for done in range(0, permutations, block):
        shuffled = rng.permuted(np.tile(values, (min(block, permutations - done), 1)), axis=1)
        as_large += int((_blomberg_k(brownian, shuffled.T) >= observed * (1 - 1e-9)).sum())

    problem = lineages, Structure("lambda"), Design(np.empty((n, 0))), values
    optimum, profile = fit_covariance(*problem), Profile(*problem)
    estimate = float(optimum.values[0])
    log_likelihood = profile.log_likelihood(estimate)
    return Signal(
        K=float(observed),
        K_p_value=(as_large + 1) / (permutations + 1) if permutations else math.nan,
        lambda_=estimate,
        lambda_p_value=math.erfc(math.sqrt(max(log_likelihood - profile.log_likelihood(0), 0))),
        log_likelihood=log_likelihood,
        lambda_on_bound=optimum.on_bound,
    )


def _blomberg_k(covariance: Covariance, columns: Floats) -> Floats:
    """K of columns that sum to zero."""
    n = len(columns)
    ones, white = covariance.whiten(np.ones(n)), covariance.whiten(columns)
    precision = ones @ ones
    mean = ones @ white / precision
    plain = columns[:, 0] @ columns[:, 0] + n * mean**2  # the columns are permutations of each other
    generalised = np.einsum("ij,ij->j", white, white) - precision * mean**2
    return plain / generalised * (n - 1) / (covariance.variance.sum() - n / precision)
