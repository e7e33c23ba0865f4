"""A regression as arrays with one row a species, and its solution on one tree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.linalg.lapack import dtrtri

from phylolearn.arrays import Bools, Floats, Ints
from phylolearn.covariance.design import Design, triangle
from phylolearn.covariance.gls import LinearFit, Optimum, fit_covariance, least_squares
from phylolearn.covariance.lineages import Lineages
from phylolearn.covariance.structure import Individuals, Structure
from phylolearn.errors import InputError, counted, listing
from phylolearn.stats.terms import WITHIN, Term, Terms, TooLittleError, Variable
from phylolearn.tree.tree import Tree

ROUNDING = 1e-10  # values that differ by less than this share of the largest are the same


@dataclass(frozen=True)
class Block:
    """The coefficients that one test concerns: a term's, between species or within them."""

    term: Term
    within: bool
    places: list[int]

    @property
    def name(self) -> str:
        return self.term.name + WITHIN if self.within else self.term.name


@dataclass(frozen=True)
class Solution:
    """The fit on one tree. `order` sorts the species by tip, and the other arrays are in that order."""

    order: Ints
    design: Design
    y: Floats
    optimum: Optimum
    linear: LinearFit
    coefficients: Floats  # between species, then within
    root: Floats  # upper triangular; root @ root.T is the coefficients' covariance

    @property
    def residuals(self) -> Floats:
        between = self.linear.coefficients
        if self.design.intercept:
            return self.y - self.design.X @ between[1:] - between[0]
        return self.y - self.design.X @ between


class Problem:
    """Rows become species' means. A column that varies within species also gets a slope on its deviations.

    `chosen` picks some of the terms, for a smaller model of the same rows.
    """

    def __init__(self, terms: Terms, rows: "Rows", chosen: list[Term] | None = None) -> None:
        self.terms, self.rows, self.intercept = terms, rows, terms.formula.intercept
        self.chosen = terms.terms if chosen is None else chosen
        used = {variable for term in self.chosen for variable in term.variables}
        self.variables = [variable for variable in terms.variables if variable in used]
        wanted = np.array([term in self.chosen for term in terms.terms for _ in term.columns], dtype=bool)
        self.between: Bools = wanted & rows.differ_between
        self.within: Bools = wanted & rows.differ_within
        names = np.array([column.name for column in terms.columns], dtype=object)
        self.names: list[str] = ["intercept"] if self.intercept else []
        self.names += [*names[self.between], *(names[self.within] + WITHIN)]
        self.size = int(self.intercept + self.between.sum())  # of the coefficients between species

        self.blocks: list[Block] = []
        owners, place = [term for term in terms.terms for _ in term.columns], int(self.intercept)
        for is_within, mask in ((False, self.between), (True, self.within)):
            for at in np.flatnonzero(mask):
                if not self.blocks or self.blocks[-1].term is not owners[at] or self.blocks[-1].within != is_within:
                    self.blocks.append(Block(owners[at], is_within, []))
                self.blocks[-1].places.append(place)
                place += 1

        self.individuals: Individuals | None = None
        self.df = np.full(len(self.names), float(len(rows.species) - self.size))
        if rows.counts is not None:
            r = triangle(rows.deviations[:, np.append(self.within, True)])
            self._within_root = dtrtri(r[:-1, :-1])[0] if len(r) > 1 else np.empty((0, 0))
            self._within_slopes = self._within_root @ r[:-1, -1]
            log_det = 2 * float(np.log(np.abs(r.diagonal()[:-1])).sum())
            self.individuals = Individuals(rows.counts, float(r[-1, -1] ** 2), len(r) - 1, log_det)
            self.df[self.size :] = self.individuals.df - self.individuals.slopes

    def solve(self, order: Ints, lineages: Lineages, structure: Structure) -> Solution:
        rows = self.rows
        design, y = Design(rows.X[order][:, self.between], self.intercept), rows.y[order]
        if rows.errors is not None:
            unit = float(y.var() + rows.errors.mean())
            structure = replace(structure, errors=rows.errors[order], error_unit=unit)
        if self.individuals:
            structure = replace(structure, individuals=replace(self.individuals, counts=self.individuals.counts[order]))
        optimum = fit_covariance(lineages, structure, design, y)
        linear = least_squares(optimum, design, y)
        coefficients, root = linear.coefficients, linear.uncentred_root(design) * np.sqrt(linear.error_scale)
        if self.individuals:
            variance = linear.scale * optimum.weight("within")
            if not structure.restricted:
                variance *= self.individuals.df / (self.individuals.df - self.individuals.slopes)
            coefficients = np.append(coefficients, self._within_slopes)
            root = block_diag(root, self._within_root * np.sqrt(variance))
        return Solution(order, design, y, optimum, linear, coefficients, root)

    def weights_at(self, values: Mapping[Variable, Floats], count: int) -> Floats:
        """What multiplies each coefficient, for new rows with these values of the variables.

        A value is taken as its species' mean, except that the variables in `rows.held` describe an individual.
        """
        held = {variable: np.tile(mean, (count, 1)) for variable, mean in self.rows.held.items()}
        return self._weights(self.terms.products(values, count), self.terms.products({**values, **held}, count))

    def row_weights(self) -> Floats:
        """What multiplies each coefficient, for the rows that were fitted."""
        return self._weights(self.rows.row_X, self.rows.X[self.rows.species_of])

    def _weights(self, X: Floats, means: Floats) -> Floats:
        return np.column_stack(
            [np.ones((len(X), int(self.intercept))), means[:, self.between], (X - means)[:, self.within]]
        )


class Rows:
    """The numbers of a regression, with one row a species in the order of their names, checked for being fittable."""

    def __init__(self, terms: Terms, table: pd.DataFrame, y: Floats, errors: Floats | None, individuals: bool) -> None:
        self.row_X, self.row_y = terms.matrix(table), y
        self.species_of, species = pd.factorize(table.index, sort=True)
        self.species: list[str] = species.tolist()
        n, names = len(species), [column.name for column in terms.columns]
        counts = np.bincount(self.species_of).astype(float)
        if n < len(table) and not individuals:
            raise InputError(
                f"Several rows for {listing(species[counts > 1], 3)}. If rows are individuals, give "
                "`individuals: true` (in Python, individuals=True). Otherwise keep one row a species."
            )
        if n < len(table) and errors is not None:
            raise InputError("`error` and `individuals` do not go together: the individuals show the error themselves.")
        self.counts = counts if n < len(table) else None
        self.errors: Floats | None = None  # as variances
        if errors is not None and errors.any():
            self.errors = errors[np.argsort(self.species_of)] ** 2

        data = np.column_stack([self.row_X, y])
        means, varies = self._species_means(data)
        self.X, self.y = means[:, :-1], means[:, -1]
        self.differ_between, self.differ_within = np.ones(len(names), dtype=bool), varies[:-1]
        self.held: dict[Variable, Floats] = {}
        if self.counts is not None:
            self.deviations = (data - means[self.species_of]) * varies
            self._hold(terms, table)

        response = terms.formula.response.text
        _require_fittable(means, self.differ_between, terms.formula.intercept, names, response, n, "species")
        if self.counts is not None:
            names = [name + WITHIN for name in names]
            unit = "rows beyond the first of each species"
            _require_fittable(self.deviations, self.differ_within, False, names, response + WITHIN, len(y) - n, unit)

    def _species_means(self, data: Floats) -> tuple[Floats, Bools]:
        """Each column's mean for each species, and whether the column varies within any species."""
        means = np.empty((len(self.species), data.shape[1]))
        means[self.species_of] = data
        varies = np.zeros(data.shape[1], dtype=bool)
        if self.counts is not None:
            for at, column in enumerate(data.T):
                varies[at] = np.abs(column - means[self.species_of, at]).max() > ROUNDING * np.abs(column).max()
                if varies[at]:
                    means[:, at] = np.bincount(self.species_of, column) / self.counts
        return means, varies

    def _hold(self, terms: Terms, table: pd.DataFrame) -> None:
        """Find the variables that describe individuals, and hold a species' mean of them at the average.

        They are the categories that vary within species, such as sex, and the numbers of a balanced design, in which
        all species have one mean. Such a design leaves some columns with no slope between species.
        """
        varying = [column for column, varies in zip(terms.columns, self.differ_within, strict=True) if varies]
        for variable in {variable for column in varying for variable, _ in column.parts}:
            values = variable.values(table)
            means, varies = self._species_means(values)
            alike = np.ptp(means, axis=0) <= ROUNDING * np.abs(values).max(axis=0)
            if varies.any() and (variable.levels or alike.any()):
                self.held[variable] = means.mean(axis=0)
        if self.held:
            alike = np.ptp(self.X, axis=0) <= ROUNDING * np.abs(self.row_X).max(axis=0)
            adds = Design(np.where(alike, self.X[0], self.X), terms.formula.intercept).kept
            for at, column in enumerate(terms.columns):
                if not adds[at] and self.differ_within[at] and any(part in self.held for part, _ in column.parts):
                    self.differ_between[at] = False

    def on(self, tree: Tree | None) -> tuple[Ints, Lineages]:
        """The order that sorts the species by tip, and their lineages."""
        tips = np.arange(len(self.species)) if tree is None else tree.find(self.species)
        order = np.argsort(tips)
        return order, Lineages(tree, tips[order])


def _require_fittable(
    data: Floats, used: Bools, intercept: bool, names: list[str], response: str, count: int, unit: str
) -> None:
    """`data` holds the predictors and then the response."""
    data, names = data[:, np.append(used, True)], [name for name, keep in zip(names, used, strict=True) if keep]
    size = len(names) + intercept
    if count <= size + intercept:
        raise TooLittleError(f"{count} {unit} are too few for {counted(size, 'coefficient')}. Use fewer terms.")
    design = Design(data, intercept)
    if design.constant.any():
        constant = listing(np.array([*names, response])[design.constant])
        raise TooLittleError(
            f"The same for all {count} {unit}, so of no use in a model: {constant}. "
            "In an interaction, this means that no species has that combination."
        )
    if not design.kept[:-1].all():
        X = data[:, :-1]
        column = int(np.argmin(design.kept))
        lone = (
            " Its level has only one species, which cannot give a slope." if np.count_nonzero(X[:, column]) == 1 else ""
        )
        raise InputError(Design(X, intercept).describe_collinearity(X, column, names) + lone)
    if not design.kept[-1]:
        raise InputError(f"{response} follows exactly from the predictors. Is it among them in other units?")
