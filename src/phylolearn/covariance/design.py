"""The predictors of a regression as numbers, and the factorisation that solves it."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dgeqrf, dtrtri

from phylolearn.arrays import Bools, Floats
from phylolearn.covariance.likelihood_kernel import BLOCK, cholesky
from phylolearn.errors import listing

COLLINEAR = 1e-11  # a column whose share of variance, given the earlier ones, is below this adds nothing


class Design:
    """The predictors of a regression. Columns that are constant or follow from earlier ones are set aside.

    With an intercept they are centred. Without one, only a column of zeros counts as constant.
    """

    def __init__(self, X: Floats, intercept: bool = True) -> None:
        n, self.intercept = len(X), intercept
        averaging = np.full(n, 1 / n if intercept else 0.0)
        self.centre = averaging @ X
        centred = X - self.centre
        gram = centred.T @ centred
        shift = averaging @ centred  # what rounding left of the mean
        self.constant: Bools = gram.diagonal() / n - shift**2 <= (1e-12 * self.centre) ** 2 + 1e-6 * shift**2
        gram[self.constant] = gram[:, self.constant] = 0.0
        cholesky(gram, COLLINEAR)
        self.kept: Bools = gram.diagonal() > 0
        if not self.kept.all():
            X, self.centre = X[:, self.kept], self.centre[self.kept]
            gram = gram[np.ix_(self.kept, self.kept)]
        self.X = X  # the kept columns
        self.size = len(self.centre) + intercept  # the number of coefficients
        self._factor = gram

    def describe_collinearity(self, X: Floats, column: int, names: Sequence[str]) -> str:
        """A message that names the kept columns from which a column follows."""
        target = X[:, column] - X[:, column].mean() if self.intercept else X[:, column]
        others = self.X - self.centre
        parts = np.abs(np.linalg.lstsq(others / np.linalg.norm(others, axis=0), target)[0])
        sources = [names[kept] for kept in np.flatnonzero(self.kept)[parts > 1e-4 * parts.max()]]
        return f"Collinear predictors: {names[column]} follows from {listing(sources)}. Leave one out."

    def with_response(self, y: Floats) -> Floats:
        """Any intercept, the centred predictors and y, as columns."""
        data = np.empty((len(y), self.size + 1))
        data[:, 0], data[:, -1] = 1.0, y
        np.subtract(self.X, self.centre, out=data[:, int(self.intercept) : -1])
        return data

    def orthogonal(self, y: Floats) -> Floats:
        """Orthogonal columns with the same regression residuals, on which normal equations are accurate."""
        data, slopes = self.with_response(y - y.mean() if self.intercept else y), slice(int(self.intercept), -1)
        if len(self._factor):
            data[:, slopes] = basis = data[:, slopes] @ np.tril(dtrtri(self._factor, lower=1)[0]).T
            data[:, -1] -= basis @ (data[:, -1] @ basis)
        return data


def triangle(white: Floats) -> Floats:
    """R of the QR factorisation, by blocks of rows that fit in cache."""
    rows = max(BLOCK, 4 * white.shape[1])
    if len(white) > rows:
        return triangle(np.vstack([triangle(white[at : at + rows]) for at in range(0, len(white), rows)]))
    return np.triu(dgeqrf(white)[0][: white.shape[1]])
