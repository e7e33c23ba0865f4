"""Join traits, climate and mass. Every input species is kept, or dropped with a reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.gls import Design, fit_covariance
from phylolearn.errors import InputError, listing
from phylolearn.stats.rows import tip_order
from phylolearn.study.names import find
from phylolearn.study.terms import Terms, default_predictors, is_number, two_classes, with_logs
from phylolearn.study.traits import RANKS, read_log_masses
from phylolearn.text import key
from phylolearn.tree.tree import Tree

LEAST_SPECIES = 10


@dataclass(frozen=True)
class Merged:
    species: pd.DataFrame
    dropped: pd.DataFrame
    design: pd.DataFrame  # the predictors' terms
    responses: pd.DataFrame  # the targets, then any other climate statistics to screen
    predictors: pd.DataFrame  # the columns that the terms come from


def merge(
    study: dict[str, Any], trees: Sequence[Tree], candidates: pd.DataFrame, climate: pd.DataFrame | None
) -> Merged:
    reason, traits = candidates["reason"].astype("str"), candidates.drop(columns="reason")

    def drop(which: Any, why: Any) -> None:
        reason[reason.isna() & pd.Series(which, reason.index)] = why

    table = traits.copy()
    if "mass" in study:
        masses = read_log_masses(study["mass"]["tables"]).reindex(table.index.map(key)).to_numpy()
        table = _joined(table, pd.DataFrame({"log_mass": masses, "mass_imputed": np.isnan(masses)}, table.index))
    if climate is not None:
        hints = (" (nearest name: " + climate["nearest_name"].astype("str") + ")").reindex(table.index).fillna("")
        climate = climate.drop(columns="nearest_name")
        table = _joined(table, climate.astype({"n_sites": "Int64"}))
        table.insert(sum(rank in study.get("taxonomy", {}) for rank in RANKS), "n_sites", table.pop("n_sites"))
        drop(table["n_sites"].isna(), "no occurrence data" + hints)
        drop(table["n_sites"].fillna(0) == 0, "at no site with climate")
    table = with_logs(table[reason.isna()], study["log"]).reindex(reason.index)

    targets = {name: find(name, table, "`targets` names no column:") for name in study["targets"]}
    listed = study["predictors"] if "predictors" in study else default_predictors(study, traits[reason.isna()])
    listed = [*listed, *(name for names in study["interactions"] for name in names)]
    predictors = list(dict.fromkeys(find(name, table, "`predictors` names no column:") for name in listed))
    responses = list(targets.values())
    imputing = "mass" in study and study["mass"]["missing"] != "drop" and "log_mass" not in responses
    for name in [*responses, *predictors, *(["log_mass"] if "mass" in study else [])]:
        if name != "log_mass" or not imputing:
            drop(table[name].isna(), f"no value for {name}")
    species = table[reason.isna()].copy()
    _require_enough(len(species), LEAST_SPECIES, reason)

    if imputing:
        species["log_mass"] = impute(species["log_mass"], trees[0] if study["mass"]["missing"] != "mean" else None)
    design = Terms(study, species, predictors).matrix(species)
    _require_enough(len(species), design.shape[1] + 4, reason)
    _check_models(species, design, predictors, responses)
    if "classes" in study:
        _require_enough(len(two_classes(species, study["classes"])), LEAST_SPECIES, reason)
    for number, tree in enumerate(trees, 1):
        try:
            Covariance(tip_order(tree, species)[1])  # Brownian motion is always fitted
        except InputError as error:
            raise InputError(f"In tree {number} of the study's {len(trees)}: {error}") from None

    screened = pd.DataFrame({name: species[column] for name, column in targets.items()})
    if climate is not None and climate.columns.isin(targets.values()).any():
        unused = climate.columns.difference(["n_sites", *targets.values(), *predictors], sort=False)
        screened = screened.join(species[[name for name in unused if species[name].nunique() > 1]])
    return Merged(species, reason.dropna().to_frame(), design, screened, pd.DataFrame({"variable": predictors}))


def _joined(table: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    if twice := [name for name in table if key(name) in map(key, other)]:
        raise InputError(f"The traits have a column {twice[0]}, which the study also computes. Rename it.")
    return table.join(other)


def _require_enough(kept: int, least: int, reason: pd.Series) -> None:
    if kept < least:
        groups = reason.dropna().groupby(reason.str.split(" (", regex=False).str[0])
        causes = [f"{len(rows)} {why}, such as {rows.index[0]}{rows.iloc[0][len(str(why)) :]}" for why, rows in groups]
        raise InputError(
            f"Only {kept} of {len(reason)} species can be used, and the models need {least}. "
            + (f"Dropped: {'; '.join(causes)}." if causes else "Add species, or use fewer predictors.")
        )


def _check_models(species: pd.DataFrame, design: pd.DataFrame, predictors: list[str], targets: list[str]) -> None:
    if not predictors:
        raise InputError("The study has no predictor. List some under `predictors`.")
    if both := [name for name in predictors if name in targets]:
        raise InputError(f"{both[0]} is both a predictor and a target.")
    if text := [name for name in targets if not is_number(species[name])]:
        raise InputError(f"The target {text[0]} holds text. Targets are numbers; for two categories use `classes`.")
    constant = [name for name in [*targets, *predictors] if species[name].nunique() == 1]
    X = design.to_numpy()
    columns = Design(X)
    if constant := constant or design.columns[columns.constant].tolist():
        raise InputError(f"The same for all {len(species)} species, so of no use in a model: {listing(constant)}.")
    if not columns.kept.all():
        raise InputError(columns.describe_collinearity(X, int(np.argmin(columns.kept)), design.columns.tolist()))
    for name in targets:
        if not Design(np.column_stack([X, species[name]])).kept[-1]:
            raise InputError(f"The target {name} follows exactly from the predictors. Is it among them in other units?")


def impute(values: pd.Series, tree: Tree | None) -> pd.Series:
    """Fill gaps from relatives, by an intercept-only lambda fit; without a tree, with the mean."""
    known, gaps = values.dropna(), values.index[values.isna()]
    if len(known) < 3:
        raise InputError(f"Only {len(known)} species have a mass, which is too few to impute the others.")
    if tree is None or gaps.empty:
        return values.fillna(known.mean())
    order, lineages = tip_order(tree, known)
    y = known.to_numpy()[order]
    covariance = fit_covariance(lineages, "lambda", None, Design(np.empty((len(y), 0))), y)
    mean = covariance.mean(y)
    return values.fillna(pd.Series(mean + covariance.condition(y - mean, tree.find(gaps))[0], gaps))
