"""The table of further species, such as fossils: traits and taxonomy, but no targets."""

from typing import Any

import numpy as np
import pandas as pd

from phylolearn.errors import InputError, listing
from phylolearn.io.table import Table
from phylolearn.study.names import find
from phylolearn.study.terms import Terms
from phylolearn.text import key

FAR = 3  # a column whose median lies this many of the study's ranges outside that range is in other units


def further_table(spec: dict[str, Any], rows: int | None = None) -> Table:
    named = [*spec.get("columns", {}).values(), *(spec[rank] for rank in ("genus", "family") if rank in spec)]
    table = Table(spec, named, rows=rows)
    for name in [*named, table.species_column()]:
        table.column(name)
    return table


def read_further(
    study: dict[str, Any], species: pd.DataFrame, predictors: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The further species' genus and family; their terms; and the same terms of the study's own species."""
    spec = study["further"]
    table = further_table(spec)
    names = table.text(table.species_column())
    table.require(names.isna(), "the row has no species.")
    repeated = names.map(key).duplicated(keep=False)  # open names, such as Kobus sp.
    index = pd.Index(names.mask(repeated, names + " (line " + names.index.astype(str) + ")"), name="species")

    forms = _forms(study, predictors)
    missing = "`further.columns` names no predictor:"
    headings = {find(name, forms, missing): heading for name, heading in spec.get("columns", {}).items()}
    sources: dict[str, str] = {}
    for form in [*headings, *filter(table.has, forms)]:
        sources.setdefault(forms[form][0], form)
    if not sources:
        raise InputError(f"{table.path} has none of the predictors {listing(predictors)}. Map them with `columns`.")
    terms = Terms(study, species, [name for name in predictors if name in sources])
    values = {}
    for name, form in sources.items():
        heading = headings.get(form, form)
        if name in terms.levels:
            values[name] = table.categories(heading)
        else:
            values[name] = _numbers(table, heading, forms[form][1], species[name])

    taxa = pd.DataFrame({"genus": names.str.replace("_", " ").str.strip("†+* ").str.split().str[0], "family": None})
    for rank in taxa:
        if table.has(spec.get(rank, rank)):
            taxa[rank] = table.text(spec.get(rank, rank))
    taxa["genus"] = taxa["genus"].str.strip("†+* ")  # a doubtful one, such as cf. Kobus, matches nothing
    return taxa.set_axis(index), terms.matrix(pd.DataFrame(values).set_axis(index)), terms.matrix(species)


def _forms(study: dict[str, Any], predictors: list[str]) -> dict[str, tuple[str, float | None]]:
    """The names under which a table may hold each predictor; for one yet to be logged, with its unit factor."""
    forms: dict[str, tuple[str, float | None]] = {name: (name, None) for name in predictors}
    unlogged = [(name, f"log_{name}", 1.0) for name in study["log"]]
    if "mass" in study:
        unlogged += [(spec["column"], "log_mass", spec.get("scale", 1.0)) for spec in study["mass"]["tables"]]
        unlogged.append(("mass", "log_mass", 1.0))
    for name, predictor, scale in unlogged:
        if predictor in predictors:
            forms.setdefault(name, (predictor, scale))
    return forms


def _numbers(table: Table, heading: str, scale: float | None, known: pd.Series) -> pd.Series:
    values = table.numbers(heading)
    if scale is not None:
        table.require(values <= 0, f"{heading} must be above zero, since its logarithm is taken.")
        values = np.log10(values * scale)
    middle, low, high = values.dropna().median(), known.min(), known.max()
    if max(low - middle, middle - high) > FAR * (high - low):
        raise InputError(
            f"{table.path}: column {heading} gives {known.name} a median of {middle:g}, but the study's runs from "
            f"{low:g} to {high:g}. Are the units the same?"
        )
    return values
