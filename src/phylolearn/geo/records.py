"""Point records: which of them are wild occurrences at a real place."""

from collections.abc import Sequence

import pandas as pd

from phylolearn.errors import InputError
from phylolearn.geo.layers import Layer
from phylolearn.geo.sites import coordinate_table, coordinates
from phylolearn.geo.specs import Points
from phylolearn.io.table import Table
from phylolearn.text import key
from phylolearn.tree.names import count_matches, forms, latin

MOST_UNCERTAIN_M = 100_000
KEPT = "captive|cultivated|managed"
# For each reason, Darwin Core's or iNaturalist's columns and the entries that give it.
FLAGS = {
    "Records of absence": {"occurrenceStatus": "^absent", "individualCount": "^0+$"},
    "Records of fossils": {"basisOfRecord": "fossil"},
    "Records of captive or cultivated individuals": {
        "basisOfRecord": "living",
        "establishmentMeans": KEPT,
        "degreeOfEstablishment": KEPT,
        "captive_cultivated": "^true",
    },
    "Records whose coordinates GBIF marks as wrong": {
        "issue": "ZERO_COORDINATE|COORDINATE_INVALID|COORDINATE_OUT_OF_RANGE|COUNTRY_COORDINATE_MISMATCH"
    },
}
TRINOMIAL = r"(?-i:^[A-Z][a-z]+ [a-z-]+ (?!(?:del|der|den|van|von) )[a-z]{3})"
UNCERTAINTY, RANK, SUBSPECIES = "coordinateUncertaintyInMeters", "taxonRank", "infraspecificEpithet"


def record_table(spec: Points, rows: int | None = None) -> Table:
    flagged = (column for columns in FLAGS.values() for column in columns)
    return coordinate_table(spec, (*flagged, UNCERTAINTY, RANK, SUBSPECIES), rows)


def read_records(spec: Points, layer: Layer, species: Sequence[str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The name, longitude and latitude of the usable records, and how many were set aside for each reason."""
    table = record_table(spec)
    columns, names = _names(table, spec, species)
    if names.isna().all():
        raise InputError(f"{table.path}: the column {columns[0]} is empty, so no record has a species.")
    records = coordinates(table, spec, layer).reindex(table.lines).assign(name=names)
    faults = {"Records without a species or coordinates": records.isna().any(axis=1)}
    for reason, patterns in FLAGS.items():
        flags = [_has(table, column, pattern) for column, pattern in patterns.items()]
        faults[reason] = pd.concat(flags, axis=1).any(axis=1)
    faults["Records at 0, 0"] = (records["longitude"] == 0) & (records["latitude"] == 0)
    if table.has(UNCERTAINTY):
        metres = pd.to_numeric(table.text(UNCERTAINTY), errors="coerce")
        faults[f"Records uncertain by over {MOST_UNCERTAIN_M // 1000} km"] = metres > MOST_UNCERTAIN_M
    if not spec.subspecies:
        records["name"], faults["Records of subspecies (see `subspecies`)"] = _subspecies(table, names, species)

    counts, unusable = {}, pd.Series(False, table.lines)
    for reason, faulty in faults.items():
        if count := int((faulty & ~unusable).sum()):
            counts[reason] = count
        unusable |= faulty
    if unusable.all():
        raise InputError(
            f"{table.path} has no usable record. " + "; ".join(f"{why}: {n:,}" for why, n in counts.items())
        )
    return records[~unusable], counts


def _names(table: Table, spec: Points, species: Sequence[str]) -> tuple[list[str], pd.Series]:
    """GBIF's `species` holds the accepted name, under which it files the synonyms of `scientificName` too."""
    if spec.species is None and table.has("species") and table.has("scientificName"):
        accepted = table.text("species")
        if count_matches(accepted.dropna().unique(), forms(species)):
            return ["species"], accepted
    return table.species(species)


def _has(table: Table, column: str, pattern: str) -> pd.Series:
    if not table.has(column):
        return pd.Series(False, table.lines)
    text = table.text(column)
    entries = pd.Series(text.dropna().unique(), dtype="str")
    return text.isin(entries[entries.str.contains(pattern, case=False)])


def _subspecies(table: Table, names: pd.Series, species: Sequence[str]) -> tuple[pd.Series, pd.Series]:
    """The names, with the subspecies' own where the study has that; and which records are of any other subspecies."""
    below, full = _has(table, RANK, "^(?:subspecies|variety|form|infra)"), names
    if table.has("scientificName"):
        written = table.text("scientificName")
        full = written.map({name: latin(name) for name in written.dropna().unique()})
        if not table.has(RANK):
            below |= _has(table, "scientificName", TRINOMIAL)
    if table.has(SUBSPECIES):
        below |= table.text(SUBSPECIES).notna()
        full = (names + " " + table.text(SUBSPECIES)).fillna(full)
    trinomials = {latin(name) for name in species if latin(name).count(" ") > 1}
    studied = below & full.isin([name for name in full[below].dropna().unique() if key(name) in trinomials])
    return names.mask(studied, full), below & ~studied
