"""Phylogenetic signal of one trait."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.gls import Design, Profile, on_bound
from phylolearn.errors import InputError, require_count
from phylolearn.stats.rows import as_series, numbers, tip_order
from phylolearn.tree.tree import Tree

VALUES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Signal:
    K: float  # Blomberg's
    K_p_value: float  # by permutation
    lambda_: float  # Pagel's
    lambda_p_value: float  # likelihood ratio against lambda = 0
    log_likelihood: float
    lambda_on_bound: bool


def phylogenetic_signal(tree: Tree, y: pd.Series, permutations: int = 999, random_state: int | None = 0) -> Signal:
    """Blomberg's K and Pagel's lambda, with their tests. With `permutations=0`, K has no p-value."""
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

    profile = Profile(lineages, "lambda", Design(np.empty((n, 0))), values)
    estimate = profile.maximum()
    log_likelihood = profile.log_likelihood(estimate)
    return Signal(
        K=float(observed),
        K_p_value=(as_large + 1) / (permutations + 1) if permutations else math.nan,
        lambda_=estimate,
        lambda_p_value=math.erfc(math.sqrt(max(log_likelihood - profile.log_likelihood(0), 0))),
        log_likelihood=log_likelihood,
        lambda_on_bound=on_bound(Covariance(lineages, "lambda", estimate)),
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
