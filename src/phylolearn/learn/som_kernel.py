"""Online training of a self-organising map. `codes` has one column a unit."""

import numpy as np

from phylolearn.arrays import Floats, Ints
from phylolearn.covariance.jit import kernel


@kernel
def train(X: Floats, codes: Floats, apart: Floats, visits: Ints, rates: Floats, radii: Floats) -> None:
    """For each visit, move the nearest unit and those within the radius of it towards the species."""
    p, units = codes.shape
    distance, pull = np.empty(units), np.empty(units)
    for step in range(len(visits)):
        row = visits[step]
        for unit in range(units):
            distance[unit] = 0.0
        for c in range(p):
            x = X[row, c]
            for unit in range(units):
                distance[unit] += (x - codes[c, unit]) * (x - codes[c, unit])
        winner, least = 0, distance[0]
        for unit in range(1, units):
            if distance[unit] < least:
                winner, least = unit, distance[unit]
        rate, radius = rates[step], radii[step]
        if radius < 1:  # no neighbour is that close
            for c in range(p):
                codes[c, winner] += rate * (X[row, c] - codes[c, winner])
            continue
        for unit in range(units):
            pull[unit] = rate if apart[winner, unit] <= radius else 0.0
        for c in range(p):
            x = X[row, c]
            for unit in range(units):
                codes[c, unit] += pull[unit] * (x - codes[c, unit])
