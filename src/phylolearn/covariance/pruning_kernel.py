"""Felsenstein's pruning as a list of merges, and the passes up and down that list.

The n species are rows in tip order. Merge j joins the clade whose first row is `right[j]` to the one whose
first row is `left[j]`. `depth` holds the n tips' distances from the root, then those of the n - 1 merges.
"""

import math

import numpy as np

from phylolearn.arrays import Bools, Floats, Ints
from phylolearn.covariance.jit import kernel


@kernel
def order_merges(meeting: Ints) -> tuple[Ints, Ints]:
    """Merges from tips to root, given the node at which each row meets the next."""
    n = len(meeting) + 1
    left, right = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64)
    stack = np.zeros(n, np.int64)
    top = done = 0
    for row in range(1, n + 1):
        while top > 0 and (row == n or meeting[stack[top] - 1] >= meeting[row - 1]):
            left[done], right[done] = stack[top - 1], stack[top]
            done += 1
            top -= 1
        if row < n:
            top += 1
            stack[top] = row
    return left, right


@kernel
def merge_weights(left: Ints, right: Ints, depth: Floats, weights: Floats) -> tuple[float, int]:
    """Fill `weights` with each merge's left share, right share and 1 / SD; the last row is the root's.

    Returns log det C and -1, or nan and the first merge that has no variance.
    """
    n = len(left) + 1
    reach = depth[:n].copy()  # a clade's depth plus the variance of its mean
    log_det, product = 0.0, 1.0
    for j in range(n - 1):
        a, b, here = left[j], right[j], depth[n + j]
        va, vb = max(reach[a] - here, 0.0), max(reach[b] - here, 0.0)
        total = va + vb
        if not total > 0:
            return np.nan, j
        inverse = 1 / total
        weights[j, 0], weights[j, 1], weights[j, 2] = vb * inverse, va * inverse, math.sqrt(inverse)
        reach[a] = here + va * (vb * inverse)
        product *= total
        if not 1e-40 < product < 1e40:  # one logarithm for many merges
            log_det += math.log(product)
            product = 1.0
    if not reach[0] > 0:
        return np.nan, n - 1
    weights[n - 1, 0], weights[n - 1, 1], weights[n - 1, 2] = 0.0, 0.0, 1 / math.sqrt(reach[0])
    return log_det + math.log(product * reach[0]), -1


@kernel
def whiten(left: Ints, right: Ints, weights: Floats, unscale: Floats, values: Floats, out: Floats) -> None:
    """out = W values, where W'W = inv(C). Row `right[j]` gets merge j's contrast, row 0 the root's."""
    n, k = values.shape
    loaded = 0
    for j in range(n):
        while loaded <= (right[j] if j < n - 1 else 0):  # copy rows as they are reached: they stay in cache
            for c in range(k):
                out[loaded, c] = values[loaded, c] * unscale[loaded]
            loaded += 1
        if j == n - 1:
            break
        a, b = np.uint64(left[j]), np.uint64(right[j])
        wa, wb, scale = weights[j, 0], weights[j, 1], weights[j, 2]
        for c in range(k):
            xa, xb = out[a, c], out[b, c]
            out[a, c] = wa * xa + wb * xb
            out[b, c] = (xa - xb) * scale
    for c in range(k):
        out[0, c] *= weights[n - 1, 2]


@kernel
def colour(left: Ints, right: Ints, weights: Floats, values: Floats) -> None:
    """Undo `whiten` in place, which gives independent noise the covariance C."""
    n, k = values.shape
    for c in range(k):
        values[0, c] /= weights[n - 1, 2]
    for j in range(n - 2, -1, -1):
        a, b = left[j], right[j]
        for c in range(k):
            mean, difference = values[a, c], values[b, c] / weights[j, 2]
            values[a, c] = mean + weights[j, 1] * difference
            values[b, c] = mean - weights[j, 0] * difference


@kernel
def _combine(va: float, vb: float) -> tuple[float, float, float]:
    """Weights and variance of the best mean of two estimates; infinite variance means no information."""
    if vb == np.inf or va == 0:
        return 1.0, 0.0, va
    if va == np.inf:
        return 0.0, 1.0, vb
    return vb / (va + vb), va / (va + vb), va * (vb / (va + vb))


@kernel
def condition(left: Ints, right: Ints, depth: Floats, observed: Bools, values: Floats) -> Floats:
    """Replace each row by its mean given the other observed rows, and return its variance given them."""
    n, k = values.shape
    at = depth[:n].copy()  # the depth at which each row's mean and variance hold
    variance = np.zeros(n)
    for row in range(n):
        if not observed[row]:
            variance[row] = np.inf
    below = np.empty((n - 1, 2, k + 1))  # what each side of a merge knows: means, then their variance
    for j in range(n - 1):
        a, b, here = left[j], right[j], depth[n + j]
        va, vb = variance[a] + max(at[a] - here, 0.0), variance[b] + max(at[b] - here, 0.0)
        below[j, 0, k], below[j, 1, k] = va, vb
        wa, wb, variance[a] = _combine(va, vb)
        at[a] = here
        for c in range(k):
            below[j, 0, c], below[j, 1, c] = values[a, c], values[b, c]
            values[a, c] = wa * values[a, c] + wb * values[b, c]

    at[0] = variance[0] = 0.0
    for c in range(k):
        values[0, c] = 0.0
    for j in range(n - 2, -1, -1):
        a, b, here = left[j], right[j], depth[n + j]
        above = variance[a] + max(here - at[a], 0.0)
        for side, row in enumerate((b, a)):  # b first: it reads row a
            from_above, from_sister, variance[row] = _combine(above, below[j, side, k])
            at[row] = here
            for c in range(k):
                values[row, c] = from_above * values[a, c] + from_sister * below[j, side, c]
    for row in range(n):
        variance[row] += max(depth[row] - at[row], 0.0)
    return variance
