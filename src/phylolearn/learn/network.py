"""A feed-forward network of tanh units, and its phylogenetic loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance


class Network:
    """Layer sizes. The weights are one vector: for each layer, a matrix whose last row holds the biases."""

    def __init__(self, n_inputs: int, hidden: Sequence[int]) -> None:
        self.shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise([n_inputs, *hidden, 1])]
        self.bounds = np.cumsum([0, *(rows * columns for rows, columns in self.shapes)]).tolist()
        self.size: int = self.bounds[-1]

    def layers(self, weights: Floats) -> list[Floats]:
        spans = zip(pairwise(self.bounds), self.shapes, strict=True)
        return [weights[start:stop].reshape(shape) for (start, stop), shape in spans]

    def random_weights(self, rng: np.random.Generator) -> Floats:
        return np.concatenate([rng.normal(0, rows**-0.5, rows * columns) for rows, columns in self.shapes])

    def forward(self, weights: Floats, X: Floats) -> tuple[Floats, list[Floats]]:
        """The output, and each layer's input."""
        *hidden, last = self.layers(weights)
        inputs = [X]
        for layer in hidden:
            inputs.append(np.tanh(inputs[-1] @ layer[:-1] + layer[-1]))
        return inputs[-1] @ last[:-1, 0] + last[-1, 0], inputs

    def _backward(self, weights: Floats, inputs: list[Floats], signal: Floats) -> Iterator[tuple[int, Floats]]:
        """From the last layer to the first: `signal` times the output's derivative by the layer's sums."""
        delta = signal[:, None]
        for number, layer in reversed(list(enumerate(self.layers(weights)))):
            yield number, delta
            if number:
                delta = delta @ layer[:-1].T * (1 - inputs[number] ** 2)

    def pull_back(self, weights: Floats, inputs: list[Floats], signal: Floats) -> Floats:
        """J' signal, without forming the Jacobian J."""
        result = np.empty(self.size)
        layers = self.layers(result)
        for number, delta in self._backward(weights, inputs, signal):
            layers[number][:-1], layers[number][-1] = inputs[number].T @ delta, delta.sum(axis=0)
        return result

    def jacobian(self, weights: Floats, inputs: list[Floats]) -> Floats:
        n = len(inputs[0])
        result = np.empty((n, self.size))
        for number, delta in self._backward(weights, inputs, np.ones(n)):
            block = result[:, self.bounds[number] : self.bounds[number + 1]].reshape(n, *self.shapes[number])
            np.einsum("ni,no->nio", inputs[number], delta, out=block[:, :-1])
            block[:, -1] = delta
        return result


@dataclass
class Loss:
    """r' inv(C) r / variance + decay |w|^2, where the output's bias does not decay."""

    network: Network
    X: Floats
    y: Floats
    covariance: Covariance
    variance: float
    decay: float

    def _penalty(self) -> Floats:
        return np.append(np.full(self.network.size - 1, float(self.decay)), 0.0)

    def value(self, weights: Floats) -> float:
        white = self.covariance.whiten(self.y - self.network.forward(weights, self.X)[0])
        return float(white @ white / self.variance + self._penalty() @ weights**2)

    def with_gradient(self, weights: Floats) -> tuple[float, Floats]:
        output, inputs = self.network.forward(weights, self.X)
        residuals = self.y - output
        signal = self.covariance.solve(residuals) / self.variance
        decay = self._penalty() * weights
        gradient = 2 * (decay - self.network.pull_back(weights, inputs, signal))
        return float(residuals @ signal + decay @ weights), gradient

    def gauss_newton(self, weights: Floats) -> tuple[Floats, Floats]:
        """The matrix and right-hand side whose solution is the Gauss-Newton step."""
        output, inputs = self.network.forward(weights, self.X)
        jacobian = self.covariance.whiten(self.network.jacobian(weights, inputs))
        penalty = self._penalty()
        descent = self.covariance.whiten(self.y - output) @ jacobian / self.variance - penalty * weights
        return jacobian.T @ jacobian / self.variance + np.diag(penalty), descent
