"""Products under inv(C[S, S]) for many subsets S, each in time that follows its size, not the tree's."""

from typing import NamedTuple

import numpy as np

from phylolearn.arrays import Floats, Ints
from phylolearn.covariance.jit import kernel


class Subsets(NamedTuple):
    depth: Floats  # the tips' first
    meeting: Floats  # a segment tree of minima over the depths at which each row meets the next
    stack: Floats  # room to work in


@kernel
def prepare_subsets(right: Ints, depth: Floats) -> Subsets:
    n = len(right) + 1
    meeting = np.zeros(2 * n)
    for j in range(n - 1):
        meeting[n + right[j] - 1] = depth[n + j]
    for i in range(n - 1, 0, -1):
        meeting[i] = min(meeting[2 * i], meeting[2 * i + 1])
    return Subsets(depth, meeting, np.empty((n, 4)))


@kernel
def subset_products(subsets: Subsets, rows: Ints, u: Floats, y: Floats) -> tuple[float, float]:
    """u' inv(G) u and u' inv(G) y over the increasing `rows`, with G the Brownian covariance."""
    depth, meeting, stack = subsets
    n = len(stack)
    uu = uy = 0.0
    top = 0
    for i in range(len(rows)):
        row = rows[i]
        reach, ub, yb = depth[row], u[row], y[row]
        to_next = -1.0
        if i + 1 < len(rows):
            to_next, low, high = np.inf, n + row, n + rows[i + 1]
            while low < high:
                to_next = min(to_next, meeting[low], meeting[high - 1])
                low, high = (low + 1) >> 1, high >> 1
        while top > 0 and stack[top - 1, 3] >= to_next:  # merge with the clades that are closer than the next
            top -= 1
            ua, ya, here = stack[top, 1], stack[top, 2], stack[top, 3]
            va, vb = stack[top, 0] - here, reach - here
            inverse = 1 / (va + vb)
            uu += (ua - ub) * (ua - ub) * inverse
            uy += (ua - ub) * (ya - yb) * inverse
            wa, wb = vb * inverse, va * inverse
            reach, ub, yb = here + va * wa, wa * ua + wb * ub, wa * ya + wb * yb
        stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3] = reach, ub, yb, to_next
        top += 1
    if top:
        uu += stack[0, 1] * stack[0, 1] / stack[0, 0]
        uy += stack[0, 1] * stack[0, 2] / stack[0, 0]
    return uu, uy


@kernel
def subset_means(subsets: Subsets, rows: Ints, ends: Ints, unscale: Floats, y: Floats) -> Floats:
    """The generalised least-squares mean of y over each run of `rows`; y comes multiplied by `unscale`."""
    means = np.empty(len(ends))
    for i in range(len(ends)):
        uu, uy = subset_products(subsets, rows[ends[i - 1] if i else 0 : ends[i]], unscale, y)
        means[i] = uy / uu
    return means
