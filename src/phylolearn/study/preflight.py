"""Check a study's column names against its files' headers, before any job starts."""

from pathlib import Path

from phylolearn.study.further import further_table
from phylolearn.study.names import find
from phylolearn.study.study import Study, inputs
from phylolearn.study.synonyms import synonym_table
from phylolearn.study.traits import RANKS, named_columns, read_log_masses, read_taxonomy, trait_columns, trait_table

ROWS = 50


def check_columns(study: Study, *variants: Study) -> None:
    """Files that are still to be downloaded are left to the jobs, which make the same checks."""
    known = [_checked_columns(each) for each in (study, *variants)]
    if all(known):
        columns = [name for names in known for name in names]
        variables = [name.removesuffix("_mean") for name in columns]
        for name in study["labels"]:
            if " = " not in name and " × " not in name:
                find(name, ["intercept", *columns, *variables], "`labels` names no column:")


def _checked_columns(study: Study) -> list[str]:
    """The columns that the study will have; none if that cannot be known yet."""

    def here(name: str) -> bool:
        return name in study and all(Path(spec["path"]).exists() for spec in inputs(study, name))

    if here("taxonomy"):
        read_taxonomy(study["taxonomy"], ROWS)
    if here("mass"):
        read_log_masses(study["mass"]["tables"], ROWS)
    if here("further"):
        further_table(study["further"], ROWS)
    if here("occurrences") and "synonyms" in study["occurrences"]:
        synonym_table(study["occurrences"]["synonyms"], ROWS)
    columns = [rank for rank in RANKS if rank in study.get("taxonomy", {})]
    columns += ["log_mass"] * ("mass" in study) + [f"log_{name}" for name in study["log"]]

    if "climate" in study:
        from phylolearn.geo.layers import climate_layers, statistic_columns
        from phylolearn.geo.sites import coordinate_table, site_column

        if here("sites") and "path" in study["sites"]:
            site_column(coordinate_table(study["sites"], rows=ROWS))
        if here("occurrences") and "points" in study["occurrences"]:
            coordinate_table(study["occurrences"]["points"], rows=ROWS).species_column()
        if here("climate"):
            columns += ["n_sites", *statistic_columns(climate_layers(study["climate"]))]
    if here("traits"):
        columns += trait_columns(study, trait_table(study, ROWS))
        if here("climate") or "climate" not in study:
            for name in [*study["log"], *named_columns(study)]:
                find(name, columns, f"Neither {study['traits']['path']} nor the study's other data have a column")
            return columns
    return []
