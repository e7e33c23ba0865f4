"""A study's tables of traits, taxonomy and mass, each indexed by the species' key."""

from typing import Any

import numpy as np
import pandas as pd

from phylolearn.errors import InputError
from phylolearn.io.table import Table
from phylolearn.text import key

RANKS = ("order", "family")
MAX_SPECIES = 200_000


def named_columns(study: dict[str, Any]) -> list[str]:
    """Every column that the study's models name."""
    return [
        *study["targets"],
        *study.get("predictors", []),
        *study["log"],
        *study["reference"],
        *(name for names in study["interactions"] for name in names),
        *([study["classes"]["target"]] if "classes" in study else []),
    ]


def trait_table(study: dict[str, Any], rows: int | None = None) -> Table:
    return Table(study["traits"], [*named_columns(study), *study["traits"].get("columns", [])], rows=rows)


def trait_columns(study: dict[str, Any], table: Table) -> list[str]:
    """The columns to read, spelt as the study spells them if it names them."""
    if "columns" in study["traits"]:
        for name in study["traits"]["columns"]:
            table.column(name)
        return study["traits"]["columns"]
    spelling = {key(name): name for name in reversed(named_columns(study))}
    taxonomy = study.get("taxonomy", {})
    ranks = [taxonomy[rank] for rank in RANKS if rank in taxonomy and taxonomy["path"] == table.path]
    others = {key(name) for name in (table.species_column(), "species", *table.unnamed, *ranks)}
    others.update(rank for rank in RANKS if rank in taxonomy)
    return [spelling.get(key(name), name) for name in table.header if key(name) not in others]


def read_traits(study: dict[str, Any]) -> pd.DataFrame:
    """The traits, after a column `species` with each name as the file spells it."""
    table = trait_table(study)
    if len(table.lines) > MAX_SPECIES:
        raise InputError(f"{table.path} is over the limit of {MAX_SPECIES:,} species.")
    names = table.text(table.species_column())
    named = set(map(key, named_columns(study)))
    columns = {"species": names.str.replace("_", " ")}
    for name in trait_columns(study, table):
        if key(name) in set(map(key, study["reference"])):
            columns[name] = table.categories(name)
            continue
        try:
            columns[name] = table.values(name)
        except InputError:
            if "predictors" not in study or named & {key(name), f"log {key(name)}"}:
                raise
            columns[name] = table.text(name)  # no model uses it
    traits = pd.DataFrame(columns).dropna(how="all")
    table.require(traits["species"].isna(), "the row has no species.")
    keys = traits["species"].map(key)
    if (repeated := keys.duplicated()).any():
        lines = keys.index[keys == keys[repeated.idxmax()]]
        raise InputError(
            f"{table.path}, lines {lines[0]} and {lines[1]}: {names[lines[0]]} is there twice. "
            "Keep one row a species, with its whole name in one column."
        )
    return traits.set_index(keys.rename("key"))


def read_taxonomy(spec: dict[str, Any], rows: int | None = None) -> pd.DataFrame:
    ranks = {rank: spec[rank] for rank in RANKS if rank in spec}
    table = Table(spec, ranks.values(), narrow=True, rows=rows)
    taxa = pd.DataFrame({rank: table.text(column) for rank, column in ranks.items()})
    one_case = taxa.apply(lambda names: names.str.capitalize())
    return table.by_species(one_case)


def read_log_masses(specs: list[dict[str, Any]], rows: int | None = None) -> pd.Series:
    """log10 of each species' mass in the first table that has one."""
    masses = []
    for spec in specs:
        table = Table(spec, [spec["column"]], narrow=True, rows=rows)
        mass = table.numbers(spec["column"]) * spec.get("scale", 1)
        table.require(mass <= 0, f"a mass in {spec['column']} must be above zero.")
        masses.append(table.by_species(np.log10(mass).to_frame("log_mass"))["log_mass"])
    merged = pd.concat(masses)
    return merged[~merged.index.duplicated()]
