"""The likelihood of a structure's parameters, with the coefficients and the scale at their best."""

import numpy as np

from phylolearn.arrays import Floats
from phylolearn.covariance.design import Design
from phylolearn.covariance.evolution import evolution
from phylolearn.covariance.likelihood_kernel import Problem, deviance, maximise
from phylolearn.covariance.lineages import Lineages
from phylolearn.covariance.structure import Parameter, Structure

RIDGE_POINTS = 15
SETTLED = 1e-7  # a gain in deviance below this ends the search


class Profile:
    """Log likelihoods are exact under ML without individuals, and otherwise up to a constant."""

    def __init__(self, lineages: Lineages, structure: Structure, design: Design, y: Floats) -> None:
        tree, n, individuals = lineages.tree, len(lineages), structure.individuals
        self.parameters = structure.parameters(lineages)
        self._start = structure.start()
        data = design.orthogonal(y)
        self._problem = Problem(
            model=evolution(structure.model_on(lineages)).code,
            farthest=lineages.farthest,
            left=lineages.left,
            right=lineages.right,
            depth=lineages.depth,
            nodes=lineages.nodes,
            parent=tree.parent if tree else lineages.nodes,
            length=tree.length if tree else np.empty(0),
            data=data,
            white=np.empty_like(data),
            weights=np.empty((n, 3)),
            model_depth=np.empty(2 * n - 1),
            unscale=np.empty(n),
            values=self._start.copy(),
            components=structure.components(n),
            known=structure.places.get("error", 0),
            known_unit=structure.error_unit,
            within=structure.places.get("within", 0),
            within_squares=individuals.squares if individuals else 0.0,
            within_df=structure.within_df,
            restricted=structure.restricted,
        )

    def maximum(self) -> Floats:
        """The structure's most likely values."""
        return self._search(self.parameters, self._start.copy())[0]

    def log_likelihood(self, parameter: float) -> float:
        """At this value of the model's parameter, with any variances at their best."""
        values = self._start.copy()
        values[0] = parameter
        return -self._search([free for free in self.parameters if free.place], values)[1] / 2

    def curve(self, estimate: float, points: int) -> tuple[Floats, Floats]:
        """Values across the range of the model's parameter, the estimate included, and their log likelihoods."""
        grid = self.parameters[0].grid
        values = np.union1d(np.linspace(grid[0], grid[-1], points), [*grid, estimate])
        return values, np.array([self.log_likelihood(value) for value in values])

    def interval(self, estimate: float, level: float) -> tuple[float, float]:
        """The profile-likelihood interval of the model's parameter, cut at its bounds."""
        from scipy.optimize import brentq
        from scipy.special import chdtri

        values, curve = self.curve(estimate, 11)
        floor = curve[values == estimate][0] - chdtri(1, 1 - level) / 2
        inside = np.flatnonzero(curve >= floor)

        def crossing(within: int, beyond: int) -> float:
            if not 0 <= beyond < len(curve):
                return float(values[within])
            ends = sorted(values[[within, beyond]])
            return brentq(lambda at: max(self.log_likelihood(at) - floor, -1e9), *ends, xtol=1e-300, rtol=1e-10)

        return crossing(inside[0], inside[0] - 1), crossing(inside[-1], inside[-1] + 1)

    def _deviance(self, values: Floats) -> float:
        self._problem.values[:] = values
        return deviance(self._problem, 0, values[0])

    def _search(self, free: list[Parameter], values: Floats) -> tuple[Floats, float]:
        """The best values of the free parameters, and the deviance there."""
        if not free:
            return values, self._deviance(values)
        if len(free) == 1:
            return self._sweep(free, values, np.inf)
        best = self._walk(free[0], free, values)
        if len(free) > 2:  # where noise has taken all of the tree's variance, the model's parameter shows no way back
            noise = next(parameter for parameter in free if parameter.name == "noise")
            best = min(best, self._walk(noise, free, values), key=lambda end: end[1])
        return best

    def _walk(self, first: Parameter, free: list[Parameter], values: Floats) -> tuple[Floats, float]:
        """Walk along one parameter with the others at their best, and climb from every peak of that ridge."""
        others = [parameter for parameter in free if parameter is not first]
        ridge = []
        for at in np.unique(np.linspace(0, len(first.grid) - 1, RIDGE_POINTS).round().astype(int)):
            values = values.copy()
            values[first.place] = first.grid[at]
            values, lowest = self._sweep(others, values, np.inf)
            ridge.append((values, lowest))
        padded = np.array([np.inf, *(lowest for _, lowest in ridge), np.inf])
        peaks = np.flatnonzero((padded[1:-1] < padded[:-2] - SETTLED) & (padded[1:-1] <= padded[2:] + SETTLED))
        return min((self._climb(free, *ridge[peak]) for peak in peaks), key=lambda end: end[1], default=ridge[0])

    def _sweep(self, free: list[Parameter], values: Floats, lowest: float) -> tuple[Floats, float]:
        """The best along the whole range of each parameter in turn."""
        for parameter in free:
            self._problem.values[:] = values
            best, found = maximise(self._problem, parameter.place, parameter.grid)
            if found <= lowest + SETTLED:
                values[parameter.place], lowest = best, found
        return values, lowest

    def _climb(self, free: list[Parameter], values: Floats, lowest: float) -> tuple[Floats, float]:
        """Quasi-Newton steps in all parameters, until a sweep finds nothing better."""
        from scipy.optimize import minimize

        places = [parameter.place for parameter in free]
        low, high = np.array([parameter.grid[[0, -1]] for parameter in free]).T
        unit = np.where(np.array(places) == 0, (high - low) / 10, 1.0)
        trial = values.copy()

        def objective(point: Floats) -> float:
            trial[places] = np.clip(point * unit, low, high)
            return min(self._deviance(trial), lowest + 1e6)

        for _ in range(20):
            bounds, options = np.column_stack([low, high]) / unit[:, None], {"ftol": 1e-14, "gtol": 1e-6, "maxiter": 60}
            end = minimize(objective, values[places] / unit, jac="3-point", bounds=bounds, options=options)
            climbed = objective(end.x)
            values, lowest = self._sweep(free, trial.copy(), climbed)
            if lowest > climbed - SETTLED:
                break
        return values, lowest
