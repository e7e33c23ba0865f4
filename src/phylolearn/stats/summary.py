"""A fit in words and tables, for a terminal and for a notebook."""

import html
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from phylolearn.errors import counted, listing
from phylolearn.stats.cases import describe_dropped
from phylolearn.stats.terms import level_names

if TYPE_CHECKING:
    from phylolearn.stats.fit import Fit

MODELS = {
    "ordinary": "Ordinary regression",
    "BM": "Brownian motion",
    "lambda": "Pagel's lambda",
    "OU": "Ornstein-Uhlenbeck",
    "kappa": "Pagel's kappa",
    "delta": "Pagel's delta",
    "EB": "Early burst",
}


def cautions(fit: "Fit") -> Iterator[str]:
    """What a reader should know before trusting the numbers."""
    optima, rows = [each.optimum for each in fit.solutions], fit.problem.rows
    if pair := next((optimum.close_pair for optimum in optima if optimum.close_pair), None):
        yield (
            f"{pair[0]} and {pair[1]} lie almost together on the tree. So that this pair does not decide the fit, "
            "at least 1% of each species' variance is its own: lambda stops at 0.99."
        )
    elif bound := sum(optimum.on_bound for optimum in optima):
        trees = f" on {bound} of {len(optima)} trees" * (len(optima) > 1)
        yield f"{optima[0].free[0].name} is at an end of its range{trees}."
    if fit.regression.options.individuals and rows.counts is None:
        yield "Every species has one row, so there is no variance within species to estimate."
    if alike := [
        each.name for each, differs in zip(fit.problem.terms.columns, rows.differ_between, strict=True) if not differs
    ]:
        yield f"All species have the same mean of {listing(alike)}, so there is only a slope within species."
    for variable in fit.problem.terms.variables:
        if variable.name in fit.reference:
            column = fit.regression.cases.table[variable.expression.columns[0]]
            sizes = pd.Series(rows.species_of).groupby(level_names(column)).nunique()
            if (sizes == 1).any():
                yield f"In {variable.name}, only one species is {listing(sizes.index[sizes == 1], 4)}."


def _facts(fit: "Fit") -> list[tuple[str, str]]:
    cases, options = fit.regression.cases, fit.regression.options
    model = [MODELS[fit.model], f"by {fit.method}"]
    model += [f"with standard errors from {options.error}"] * (fit.problem.rows.errors is not None)
    model += [f"pooled over {fit.n_trees:,} trees"] * (fit.n_trees > 1)
    used = f"{fit.n_species:,} used" + f", with {fit.n_rows:,} individuals" * (fit.n_rows > fit.n_species)
    used += f", named by the column {cases.species_column}" * (cases.species_column is not None)
    parameters = [f"{name} {value:.4g}" for name, value in fit.parameters.items()]
    if fit.solutions[0].optimum.estimated:
        parameters[0] += " (95% interval {:.3g} to {:.3g})".format(*np.round(fit.parameter_interval(), 6) + 0)
    elif fit.solutions[0].optimum.covariance.parameter is not None:
        parameters[0] += " (fixed)"
    facts = {
        "Formula": fit.formula,
        "Model": ", ".join(model),
        "Species": used,
        "Dropped": f"{counted(len(cases.dropped), 'row')}: {describe_dropped(cases.dropped).removeprefix('Dropped: ')}"
        * (len(cases.dropped) > 0),
        "Parameters": ", ".join(parameters),
        "Reference": ", ".join(f"{name} = {level}" for name, level in fit.reference.items()),
        "Fit": f"log likelihood {fit.log_likelihood:.2f}, AICc {fit.aicc:.2f}, R-squared {fit.r_squared:.3f} "
        f"(adjusted {fit.adjusted_r_squared:.3f})",
    }
    return [(name, text) for name, text in facts.items() if text]


def _tables(fit: "Fit") -> dict[str, pd.DataFrame]:
    tables = {f"Coefficients, with 95% intervals ({fit.df_residual:,} residual df)": fit.coefficients}
    if fit.problem.blocks:
        tables["Tests of terms, each given the terms that do not contain it"] = fit.anova()
    return {title: table.rename(columns={"statistic": "t"}).rename_axis(None) for title, table in tables.items()}


def as_text(fit: "Fit") -> str:
    lines = [
        textwrap.fill(text, 110, initial_indent=f"{name:<12}", subsequent_indent=" " * 12) for name, text in _facts(fit)
    ]
    for title, table in _tables(fit).items():
        lines += ["", title, table.to_string(float_format=_number)]
    notes = [textwrap.fill(f"Note: {note}", 110) for note in fit.notes]
    return "\n".join([*lines, *[""] * bool(notes), *notes])


def as_html(fit: "Fit") -> str:
    parts = ["<br>".join(f"<b>{name}</b> {html.escape(text)}" for name, text in _facts(fit))]
    for title, table in _tables(fit).items():
        parts += [f"<p><b>{title}</b></p>", table.to_html(float_format=_number)]
    parts += [f"<p>Note: {html.escape(note)}</p>" for note in fit.notes]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
