"""Find a pair of tips that lie so close that it alone decides a regression.

Such a pair's difference has almost no variance, so the slopes bend to fit it exactly, and the likelihood has a
false spike at lambda 1. Many close pairs check each other, and are left alone.
"""

import numpy as np

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.lineages import Lineages

CLOSE = 1e-3  # the path between two tips, as a share of both their depths
ALIKE = 100  # pairs up to so many times as far apart as the closest can check it
LEVERAGE = 0.8


def deciding_pair(covariance: Covariance, design: Design, y: Floats | None = None) -> list[str]:
    """The pair that decides a slope, if any. Given y, also a pair of equal values, which decides the variances."""
    lineages = covariance.lineages
    if len(lineages) < 3 or (covariance.model == "lambda" and (covariance.parameter or 0) < 1 - CLOSE):
        return []
    distance = _distances(lineages, lineages.depth)
    if distance.min() >= CLOSE or (distance <= ALIKE * distance.min()).sum() > design.size + 1:
        return []
    close = np.flatnonzero((distance < CLOSE) & (_distances(lineages, covariance.depth) < CLOSE))
    pairs = np.column_stack([lineages.left[close], lineages.right[close]])
    basis = np.linalg.qr(covariance.whiten(design.with_response(np.zeros(len(lineages)))[:, :-1]))[0]
    deciding = (basis[pairs[:, 1]] ** 2).sum(axis=1) > LEVERAGE
    if y is not None:
        deciding |= (y[pairs[:, 0]] == y[pairs[:, 1]]) & (distance[close] < CLOSE / ALIKE)
    return lineages.names(pairs[deciding.argmax()]) if deciding.any() else []


def _distances(lineages: Lineages, depth: Floats) -> Floats:
    """For each merge, how far apart the first tips of its two sides are."""
    both = depth[lineages.left] + depth[lineages.right]
    return 1 - 2 * depth[len(lineages) :] / np.maximum(both, 1e-300)
