"""From a study's columns to the numbers that its models take."""

import re
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.errors import InputError, listing
from phylolearn.study.names import find
from phylolearn.text import key

MAX_LEVELS = 50
MAX_TERMS = 200
NOT_TRAITS = re.compile(
    r"order|family|genus|(.* )?id|no|#|index|row|"
    r"n|sample size|year|date|.* sem?|notes?|comments?|remarks?|sources?|references?"
)


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def with_logs(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    logs = {}
    for name in names:
        column = table[find(name, table, "`log` names no column:")]
        if not is_number(column):
            raise InputError(f"`log` names {name}, which holds text.")
        if (column <= 0).any():
            raise InputError(
                f"Cannot take the logarithm of {name}: it is not above zero for {listing(column.index[column <= 0])}."
            )
        logs[f"log_{name}"] = np.log10(column)
    if taken := [name for name in logs if name in table]:
        raise InputError(f"`log` would overwrite the column {taken[0]}.")
    return table.assign(**logs)


def default_predictors(study: dict[str, Any], traits: pd.DataFrame) -> list[str]:
    """The traits and any mass, less targets, bookkeeping, and text in which most entries are unique."""
    responses = [key(name) for name in study["targets"]]
    taken = {name.removeprefix("log ") + suffix for name in responses for suffix in ("", " sd", " var")}
    taken.update(key(spec["column"]) for spec in study.get("mass", {}).get("tables", []))
    logged = {key(name): f"log_{name}" for name in study["log"]}
    chosen = [
        logged.get(key(name), name)
        for name, column in traits.items()
        if key(name).removeprefix("log ") not in taken
        and not NOT_TRAITS.fullmatch(key(name))
        and column.nunique() > 1
        and (is_number(column) or column.nunique() <= column.count() / 2)
    ]
    return [str(name) for name in chosen] + ["log_mass"] * ("mass" in study and "log mass" not in responses)


class Terms:
    """Numbers as they are, an indicator for each category but the reference, and the interactions."""

    def __init__(self, study: dict[str, Any], species: pd.DataFrame, predictors: list[str]) -> None:
        self.predictors = predictors
        crossed = [[find(name, species, "No column") for name in names] for names in study["interactions"]]
        self.interactions = [names for names in crossed if set(names) <= set(predictors)]
        reference = {key(name): level for name, level in study["reference"].items()}
        self.levels: dict[str, list[str]] = {}
        for name in predictors:
            if is_number(species[name]) and key(name) not in reference:
                continue
            counts = _as_text(species[name]).value_counts().sort_index()
            if len(counts) > MAX_LEVELS:
                raise InputError(f"{name} has {len(counts)} categories, over the limit of {MAX_LEVELS}.")
            first = find(reference.get(key(name), counts.idxmax()), counts.index, f"{name} has no category")
            self.levels[name] = [first, *counts.index.drop(first)]

    def matrix(self, table: pd.DataFrame) -> pd.DataFrame:
        """One column a term. A missing value or an unknown category gives nan."""
        parts = {name: self._columns(name, table[name]) for name in self.predictors}
        columns = {term: values for part in parts.values() for term, values in part.items()}
        for names in self.interactions:
            for terms in product(*(parts[name] for name in names)):
                columns[" × ".join(terms)] = np.prod([columns[term] for term in terms], axis=0)
        if len(columns) > MAX_TERMS:
            raise InputError(f"The predictors make {len(columns)} terms, over the limit of {MAX_TERMS}.")
        return pd.DataFrame(columns, index=table.index)

    def _columns(self, name: str, column: pd.Series) -> dict[str, np.ndarray]:
        if name not in self.levels:
            return {name: column.to_numpy(dtype=float)}
        keys, levels = _as_text(column).map(key), self.levels[name]
        known = keys.isin([key(level) for level in levels])
        return {f"{name} = {level}": np.where(known, keys == key(level), np.nan) for level in levels[1:]}


def _as_text(column: pd.Series) -> pd.Series:
    return column.map(lambda value: f"{value:.12g}" if isinstance(value, float) else str(value))


def without(design: pd.DataFrame, column: str) -> pd.DataFrame:
    """The terms that do not come from a column or its logarithm."""

    def sources(term: str) -> set[str]:
        return {key(part.split(" = ")[0]).removeprefix("log ") for part in term.split(" × ")}

    return design[[term for term in design if key(column).removeprefix("log ") not in sources(term)]]


def two_classes(species: pd.DataFrame, spec: dict[str, Any]) -> pd.Series:
    """Whether each species is above a threshold, or in the second of a column's two categories."""
    column = species[find(spec["target"], species, "`classes` names no column:")].dropna()
    if is_number(column) and ("above" in spec or column.nunique() > 2):
        above = spec.get("above", "median")
        classes = column > (column.median() if above == "median" else above)
    elif column.nunique() > 2:
        raise InputError(f"`classes` needs two categories, but {column.name} has {column.nunique()}.")
    else:
        classes = column == column.max()
    if classes.nunique() < 2:
        raise InputError(f"`classes` puts every species in one class of {column.name}. Change `above`.")
    return classes.astype(int)
