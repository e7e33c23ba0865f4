"""Find a pair of tips that lie so close that it alone decides a regression.

Such a pair's difference has almost no variance, so the slopes bend to fit it exactly, and the likelihood has a
false spike at lambda 1. Many close pairs check each other, and are left alone.
"""

import numpy as np
from scipy.special import betainc

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.covariance.lineages import Lineages

CLOSE = 1e-3  # the path between two tips, as a share of both their depths
ALIKE = 100  # pairs up to so many times as far apart as the closest can check it
LEVERAGE = 0.8  # the share of all that is known of a slope
SHIFT = 2.0  # in standard errors
NEAR = 1e-2  # a pair within this path counts only if it outweighs and contradicts the other species
ISOLATED = 10  # and if no other pair is within so many times its distance
RARE = 0.01  # the p-value at which a pair contradicts the rest


def deciding_pair(covariance: Covariance, design: Design, y: Floats, can_yield: bool) -> list[str]:
    """The pair that decides a slope, if any.

    `can_yield` says that the covariance could have given the pair a variance of its own. Then two pairs that happen
    to agree count too, and so does a pair of equal values, since these may be why it did not.
    """
    lineages = covariance.lineages
    if len(lineages) < 3 or (covariance.model == "lambda" and (covariance.parameter or 0) < 1 - CLOSE):
        return []
    distance = _distances(lineages, lineages.depth)
    closest = distance <= ALIKE * distance.min()
    alone = distance.min() < CLOSE and closest.sum() <= design.size + 1
    if not alone and (distance.min() >= NEAR or (distance <= ISOLATED * distance.min()).sum() > 1):
        return []
    limit = CLOSE if alone else NEAR
    close = np.flatnonzero((distance < limit) & (_distances(lineages, covariance.depth) < limit))
    first, second = lineages.left[close], lineages.right[close]

    # Once whitened, the second tip's row is the pair's contrast.
    white = covariance.whiten(design.with_response(y))
    basis = np.linalg.qr(white[:, :-1])[0]
    residuals = white[:, -1] - basis @ (white[:, -1] @ basis)
    leverage = (basis[second] ** 2).sum(axis=1)
    if alone:
        variance = residuals @ residuals / (len(y) - design.size)
        deciding = leverage > LEVERAGE
        deciding |= residuals[second] ** 2 * leverage > SHIFT**2 * variance * (1 - leverage) ** 2  # Cook's distance
    else:
        explained = residuals[second] ** 2 / np.maximum((1 - leverage) * (residuals @ residuals), 1e-300)
        deciding = (leverage > 0.5) & (betainc((len(y) - design.size - 1) / 2, 0.5, 1 - explained) < RARE)  # its t test
    if alone and can_yield:
        deciding |= (y[first] == y[second]) & (distance[close] < CLOSE / ALIKE)
        together = basis[second[closest[close]]]
        if len(together) > 1 and np.linalg.norm(together, 2) ** 2 > LEVERAGE:
            deciding |= closest[close]
    if not deciding.any():
        return []
    return lineages.names(np.array([first, second])[:, deciding.argmax()])


def _distances(lineages: Lineages, depth: Floats) -> Floats:
    """For each merge, how far apart the first tips of its two sides are."""
    both = depth[lineages.left] + depth[lineages.right]
    return 1 - 2 * depth[len(lineages) :] / np.maximum(both, 1e-300)
