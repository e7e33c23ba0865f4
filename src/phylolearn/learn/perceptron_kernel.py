"""The loops of the thesis's Algorithms 7 and 8. Each updates `weights` and `stored` in place."""

import numpy as np

from phylolearn.arrays import Floats, Ints
from phylolearn.covariance.jit import kernel
from phylolearn.covariance.subset_kernel import Subsets, subset_products

STRICTLY = 1 + 1e-9


@kernel
def _error(X: Floats, y: Floats, weights: Floats, row: int) -> float:
    total = 0.0
    for c in range(len(weights)):
        total += weights[c] * X[row, c]
    return y[row] - (total > 0)


@kernel
def pocket(
    X: Floats, y: Floats, subsets: Subsets, sd: Floats, visits: Ints, rate: float, weights: Floats, stored: Floats
) -> float:
    """Algorithm 7. Within a run the weights stand and the ESS never falls, so only its end is scored."""
    run, joined = np.empty(len(y), np.int64), np.full(len(y), -1)
    size = start = 0
    best = 0.0
    for step in range(len(visits) + 1):
        row = visits[min(step, len(visits) - 1)]
        error = _error(X, y, weights, row)
        if error == 0 and step < len(visits):
            if joined[row] < start:
                joined[row], run[size] = step, row
                size += 1
            continue
        if size:
            run[:size].sort()
            ess = subset_products(subsets, run[:size], sd, sd)[0]
            if ess > best * STRICTLY:
                best = ess
                for c in range(len(weights)):
                    stored[c] = weights[c]
        size, start = 0, step + 1
        if step < len(visits):
            for c in range(len(weights)):
                weights[c] += rate * error * X[row, c]
    return best


@kernel
def guided(
    X: Floats, y: Floats, subsets: Subsets, sd: Floats, draws: Floats, rate: float, weights: Floats, stored: Floats
) -> float:
    """Algorithm 8. Each step has two uniform draws: one for the side, one for the species on it."""
    right, wrong, plus, minus = 0, 1, 2, 3
    members, sizes, ess = np.empty((4, len(y) + 1), np.int64), np.empty(4, np.int64), np.empty(4)
    best = 0.0
    for step in range(len(draws)):
        n_right = n_wrong = n_plus = n_minus = 0
        for row in range(len(y)):  # without branches: the errors are as good as random
            error = _error(X, y, weights, row)
            members[right, n_right] = members[wrong, n_wrong] = row
            members[plus, n_plus] = members[minus, n_minus] = row
            n_right, n_wrong = n_right + (error == 0), n_wrong + (error != 0)
            n_plus, n_minus = n_plus + (error < 0), n_minus + (error > 0)
        sizes[right], sizes[wrong], sizes[plus], sizes[minus] = n_right, n_wrong, n_plus, n_minus
        for group in range(4):
            ess[group] = subset_products(subsets, members[group, : sizes[group]], sd, sd)[0]
        accuracy = ess[right] / (ess[right] + ess[wrong])
        if accuracy > best * STRICTLY:
            best = accuracy
            for c in range(len(weights)):
                stored[c] = weights[c]
        if n_wrong == 0:
            break
        side = minus if draws[step, 0] < ess[minus] / (ess[minus] + ess[plus]) else plus
        row = members[side, int(draws[step, 1] * sizes[side])]
        for c in range(len(weights)):
            weights[c] += (rate if side == minus else -rate) * X[row, c]
    return best
