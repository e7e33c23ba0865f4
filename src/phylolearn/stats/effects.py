"""What a fit says at chosen values of its predictors: means, contrasts, slopes, and the curves of its figure."""

from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from phylolearn.arrays import Floats
from phylolearn.errors import InputError, unknown
from phylolearn.stats.inference import t_table
from phylolearn.stats.terms import Variable, level_name, level_names
from phylolearn.text import find

if TYPE_CHECKING:
    from phylolearn.stats.fit import Fit

ADJUSTMENTS = ("tukey", "bonferroni", "none")
CURVE_POINTS = 60
MOST_PANELS, MOST_GROUPS = 9, 8


def _values(fit: "Fit", at: Mapping[str, Any], rows: int) -> dict[Variable, Floats]:
    """Each variable's values, with numbers at their means and levels equally weighted, unless `at` gives others."""
    terms, table, species = fit.problem.terms, fit.regression.cases.table, fit.problem.rows.species_of
    weights = 1 / np.bincount(species)[species]  # each species counts once
    columns = {name for variable in terms.variables for name in variable.expression.columns}
    given = {find(name, columns, "The formula has no predictor"): value for name, value in at.items()}
    values = {}
    for variable in terms.variables:
        names = variable.expression.columns
        if not variable.levels:
            grid = {name: given.get(name, np.average(table[name].to_numpy(float), weights=weights)) for name in names}
            values[variable] = variable.values(pd.DataFrame(grid, index=range(rows)))
            if not np.isfinite(values[variable]).all():
                raise InputError(f"{variable.name} is undefined at {grid}. Give other values with `at`.")
        elif names[0] in given:
            level = find(level_name(given[names[0]]), variable.levels, f"{variable.name} has no level")
            values[variable] = np.tile(np.eye(len(variable.levels))[variable.levels.index(level)], (rows, 1))
        else:
            values[variable] = np.full((rows, len(variable.levels)), 1 / len(variable.levels))
    return values


def _weights(fit: "Fit", values: Mapping[Variable, Floats], rows: int) -> Floats:
    return fit.problem.weights(fit.problem.terms.products(values, rows))


def _category(fit: "Fit", name: str) -> Variable:
    for variable in fit.problem.terms.find(name):
        if variable.levels:
            return variable
    raise InputError(f"{name} is a number in this fit. To treat it as categories, write factor({name}).")


def _by_level(fit: "Fit", category: Variable, at: Mapping[str, Any]) -> Floats:
    count = len(category.levels)
    return _weights(fit, _values(fit, at, count) | {category: np.eye(count)}, count)


def means(fit: "Fit", name: str, at: Mapping[str, Any]) -> pd.DataFrame:
    category = _category(fit, name)
    return t_table(*fit.combine(_by_level(fit, category, at)), pd.Index(category.levels, name=category.name))


def contrasts(fit: "Fit", name: str, at: Mapping[str, Any], adjust: str) -> pd.DataFrame:
    if adjust not in ADJUSTMENTS:
        raise unknown("Unknown adjustment", adjust, ADJUSTMENTS)
    category = _category(fit, name)
    weights, count = _by_level(fit, category, at), len(category.levels)
    first, second = np.array(list(combinations(range(count), 2))).T
    names = [f"{category.levels[one]} - {category.levels[other]}" for one, other in zip(first, second, strict=True)]
    estimate, error, df = fit.combine(weights[first] - weights[second])
    table = t_table(estimate, error, df, pd.Index(names, name="contrast"))
    if adjust == "none" or count == 2:
        return table
    p, quantile = np.minimum(table["p_value"] * len(names), 1), stdtrit(df, 1 - 0.025 / len(names))
    if adjust == "tukey":
        from scipy.stats import studentized_range

        # Far in the tail the integral is rounding error, and Bonferroni's bound is as good as exact.
        tail = studentized_range.sf(np.sqrt(2) * table["statistic"].abs(), count, df)
        p = np.where(p < 1e-9, p, np.clip(tail, table["p_value"], p))
        quantiles = {value: studentized_range.ppf(0.95, count, value) / np.sqrt(2) for value in set(np.floor(df))}
        quantile = np.array([quantiles[value] for value in np.floor(df)])
    return table.assign(p_value=p, lower=estimate - quantile * error, upper=estimate + quantile * error)


def slopes(fit: "Fit", name: str, by: str | None, at: Mapping[str, Any]) -> pd.DataFrame:
    found = fit.problem.terms.find(name)
    if any(variable.levels for variable in found):
        raise InputError(f"{name} is a category, which has no slope. Use contrasts('{name}').")
    group = None if by is None else _category(fit, by)
    count = len(group.levels) if group else 1
    levels = {group: np.eye(count)} if group else {}
    here = _values(fit, at, count) | levels
    columns = {column for variable in found for column in variable.expression.columns}
    sharing = [other for other in fit.problem.terms.variables if columns & set(other.expression.columns)]
    if len(found) == 1 and found[0].width == 1 and (len(sharing) == 1 or not found[0].expression.is_column):
        difference = _weights(fit, here | {found[0]: here[found[0]] + 1}, count) - _weights(fit, here, count)
    else:  # a curve
        column = (
            find(name, columns, "Name one column for the slope of a curve, not") if len(columns) > 1 else columns.pop()
        )
        data = fit.regression.cases.table[column]
        centre, step = float(at.get(column, data.groupby(level=0).mean().mean())), 1e-5 * float(data.std())
        above, below = (_values(fit, {**at, column: centre + shift}, count) | levels for shift in (step, -step))
        difference = (_weights(fit, above, count) - _weights(fit, below, count)) / (2 * step)
    index = pd.Index(group.levels, name=group.name) if group else pd.Index([found[0].name], name="term")
    return t_table(*fit.combine(difference), index)


def grouping(fit: "Fit", variable: Variable) -> Variable | None:
    """The category by which a variable is best shown: one that it interacts with, else the first."""
    partners = [other for term in fit.problem.chosen if variable in term.variables for other in term.variables]
    others = [] if variable.levels else fit.problem.terms.variables
    suitable = (other for other in [*partners, *others] if other is not variable and len(other.levels) > 0)
    return next((other for other in suitable if len(other.levels) <= MOST_GROUPS), None)


def curves(fit: "Fit", name: str | None, by: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The points and the lines of the fit's figure, with a panel for one predictor or for each."""
    terms, table = fit.problem.terms, fit.regression.cases.table
    variables = terms.variables if name is None else terms.find(name)
    if not variables:
        raise InputError("The formula has no predictor to draw.")
    ordinary = fit if fit.model == "ordinary" else fit.regression.fit(fit.problem.chosen, "ordinary")
    points, lines, drawn = [], [], set()
    response = fit.regression.response
    observed = {"species": table.index, "y": fit.problem.rows.row_y, "residual": fit.standardized_residuals.to_numpy()}
    for variable in variables:
        if variable.expression.columns in drawn or len(drawn) == MOST_PANELS:
            continue
        drawn.add(variable.expression.columns)
        group = grouping(fit, variable) if by is None else _category(fit, by)
        members = level_names(table[group.expression.columns[0]]) if group else np.full(len(table), "")
        axis, logarithmic, x = _axis(fit, variable)
        panel = {"response": response.name, "predictor": axis, "by": group.name if group else ""}
        panel |= {"logarithmic": logarithmic, "is_category": bool(variable.levels)}
        position = {"level": x, "x": np.nan} if variable.levels else {"level": "", "x": x}
        points.append(pd.DataFrame(panel | {"group": members} | position | observed))
        for level in group.levels if group else [""]:
            at = {group.expression.columns[0]: level} if group else {}
            grid, weights = _grid(fit, variable, logarithmic, x[members == level], at)
            for form, each in {"ordinary": ordinary, "fit": fit}.items():
                band = t_table(*each.combine(weights), pd.RangeIndex(len(weights)))[["estimate", "lower", "upper"]]
                if form == "fit" or each is not fit:
                    lines.append(band.assign(**panel, **grid, group=level, form=form))
    return pd.concat(points, ignore_index=True), pd.concat(lines, ignore_index=True)


def _axis(fit: "Fit", variable: Variable) -> tuple[str, bool, np.ndarray]:
    """The name of a variable's axis, whether it is logarithmic, and each row's place on it."""
    table, columns = fit.regression.cases.table, variable.expression.columns
    if variable.levels:
        return columns[0], False, level_names(table[columns[0]])
    if len(columns) > 1:
        return variable.name, False, variable.values(table)[:, 0]
    return columns[0], variable.expression.function in ("log", "log10"), table[columns[0]].to_numpy(float)


def _grid(
    fit: "Fit", variable: Variable, logarithmic: bool, x: np.ndarray, at: dict[str, Any]
) -> tuple[dict[str, Any], Floats]:
    """Places along the axis, within the data of one group, and the coefficients' weights there."""
    if variable.levels:
        return {"level": variable.levels, "x": np.nan}, _by_level(fit, variable, at)
    grid = (np.geomspace if logarithmic else np.linspace)(x.min(), x.max(), CURVE_POINTS)
    if len(variable.expression.columns) > 1:
        values = _values(fit, at, CURVE_POINTS) | {variable: np.tile(grid[:, None], variable.width)}
    else:
        values = _values(fit, at | {variable.expression.columns[0]: grid}, CURVE_POINTS)
    return {"level": "", "x": grid}, _weights(fit, values, CURVE_POINTS)
