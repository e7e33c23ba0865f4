"""z' inv(C) z for an indicator z that gains one species at a time, in logarithmic time on any tree.

For species on the two sides of a merge, inv(C)[i, j] is the merge's coupling times each species' weight in
the mean of its side. Summing that along the path to the root would be quadratic on a ladder. So each path
of larger children is cut into segments, joined pairwise into a balanced tree. A segment knows what it
passes up the path, how it couples with what enters from below, and what share of that it lets through.
"""

from typing import NamedTuple

import numpy as np

from phylolearn.arrays import Floats, Ints
from phylolearn.covariance.jit import kernel


class Segments(NamedTuple):
    """One entry a segment; the first n are the tips."""

    join: Ints  # the segment that it is part of, or -1
    sister: Ints  # the other part of that segment; -1 if it is a smaller child that enters a path
    is_lower: Ints
    through: Floats
    entry: Floats  # for a smaller child: its weight in the merge, and the merge's coupling
    sums: Floats  # room for what the species added so far pass up and couple with


@kernel
def build_segments(left: Ints, right: Ints, weights: Floats) -> Segments:
    n = len(weights)
    coupling = np.empty(n)
    precision = np.empty(n)  # of a clade's mean, from the contrasts above it
    precision[0] = weights[n - 1, 2] ** 2
    for j in range(n - 2, -1, -1):
        wa, wb, own, above = weights[j, 0], weights[j, 1], weights[j, 2] ** 2, precision[left[j]]
        coupling[j] = wa * wb * above - own
        precision[left[j]], precision[right[j]] = own + wa * wa * above, own + wb * wb * above

    join, sister, is_lower = np.full(3 * n, -1), np.full(3 * n, -1), np.full(3 * n, 0)
    through, entry = np.zeros(3 * n), np.zeros((3 * n, 2))
    size, beneath = np.full(3 * n, 1), np.full(3 * n, -1)  # an unfinished path is a stack of segments
    top, clade = np.arange(n), np.full(n, 1)
    count = n
    for j in range(n):
        a, b = (left[j], right[j]) if j < n - 1 else (0, 0)
        small, large = (a, b) if clade[a] < clade[b] else (b, a)
        segment = top[small]
        for finish in (True, False):  # finish the smaller child's path, then rebalance the larger one's
            while beneath[segment] >= 0 and (finish or size[beneath[segment]] <= 2 * size[segment]):
                lower = beneath[segment]
                join[lower] = join[segment] = count
                sister[lower], sister[segment], is_lower[lower] = segment, lower, 1
                through[count] = through[lower] * through[segment]
                size[count], beneath[count] = size[lower] + size[segment], beneath[lower]
                segment = count
                count += 1
            if finish and j < n - 1:
                side = 0 if small == a else 1
                join[segment], entry[segment, 0], entry[segment, 1] = count, weights[j, side], coupling[j]
                through[count], size[count], beneath[count] = weights[j, 1 - side], clade[small], top[large]
                segment = count
                count += 1
        top[a], clade[a] = segment, clade[a] + clade[b]
    return Segments(join, sister, is_lower, through, entry, np.zeros((3 * n, 2)))


@kernel
def prefix_forms(segments: Segments, unscale: Floats, diagonal: Floats, rows: Ints) -> Floats:
    """z' inv(C) z after each of `rows` joins z. `diagonal` is that of inv(C)."""
    join, sister, is_lower, through, entry, sums = segments
    forms = np.empty(len(rows))
    total = 0.0
    for i in range(len(rows)):
        segment = rows[i]
        up, down = unscale[segment], 0.0
        total += diagonal[segment]
        while segment >= 0:
            sums[segment, 0] += up
            sums[segment, 1] += down
            other = sister[segment]
            if other < 0:
                up, down = up * entry[segment, 0], up * entry[segment, 1]
            elif is_lower[segment]:
                total += 2 * up * sums[other, 1]
                up *= through[other]
            else:
                total += 2 * down * sums[other, 0]
                down *= through[other]
            segment = join[segment]
        forms[i] = total
    for segment in rows:
        while segment >= 0 and (sums[segment, 0] != 0 or sums[segment, 1] != 0):
            sums[segment, 0] = sums[segment, 1] = 0.0
            segment = join[segment]
    return forms
