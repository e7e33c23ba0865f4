"""A study's data files, and the account of what became of its inputs: for the report, and in brief for the terminal."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from phylolearn.analyses.declaration import Table
from phylolearn.errors import counted, listing
from phylolearn.io.atomic import replacing, write_text
from phylolearn.io.results import write_result
from phylolearn.plots.labels import Labels
from phylolearn.report.sections import table_item
from phylolearn.stats.cases import describe_dropped
from phylolearn.study.dataset import Dataset
from phylolearn.text import distinct
from phylolearn.tree.write import write_tree

DROPPED = Table(
    "dropped", "Species that were dropped", "Each with its reason.", {"species": "Species", "reason": "Reason"}
)
NOTES = Table(
    "notes",
    "What became of the inputs",
    "Every column that is used or left out, every repair of the tree, every name that was matched loosely, and every "
    "value or record that was set aside.",
    {"item": "Item", "outcome": "Outcome", "reason": "Reason"},
    group="topic",
)


def write_data(dataset: Dataset, folder: Path, section: str) -> None:
    table = dataset.table.set_axis(distinct(dataset.table.columns, ["species"]), axis=1)
    write_result(dataset.as_written(table.reset_index()), folder / "data/species.tsv")
    write_result(dataset.dropped, folder / "data/dropped.tsv")
    notes = dataset.notes.sort_values("topic", kind="stable")
    write_result(notes, folder / "data/notes.tsv")
    with replacing(folder / "data/tree.nwk") as draft:
        write_tree(dataset.tree, draft)
    tables = [(dataset.dropped, DROPPED), (notes, NOTES)]
    items = [
        table_item(rows, declared, Labels(), f"data/{declared.name}.tsv") for rows, declared in tables if len(rows)
    ]
    lines = list(_account(dataset))
    brief = [*lines, f"All of it is listed in {folder}/data/notes.tsv and dropped.tsv."]
    write_text(section, json.dumps({"heading": "The data", "findings": lines, "items": items, "brief": brief}))


def _account(dataset: Dataset) -> Iterator[str]:
    used, notes = len(dataset.species), dataset.notes
    yield f"{used:,} of {used + len(dataset.dropped):,} species are used. {describe_dropped(dataset.dropped)}".strip()
    if len(dataset.trees) > 1:
        yield f"The regressions are pooled over {len(dataset.trees):,} trees. All else uses the first."

    def about(topic: str) -> pd.DataFrame:
        return notes[notes["topic"] == topic]

    for outcome, rows in about("column").groupby("outcome", sort=False):
        if outcome == "left out":
            yield f"Columns left out: {listing(rows['item'] + ' (' + rows['reason'] + ')', 6)}."
        else:
            yield (
                f"{'Columns used' if outcome == 'used' else 'Names are from the column'}: {listing(rows['item'], 12)}."
            )
    if sizes := about("species").groupby("outcome", sort=False)["item"].nunique().to_dict():
        yield f"Not in every fit: {listing((f'{count:,} species {outcome}' for outcome, count in sizes.items()), 4)}."
    if len(names := about("name")):
        yield (
            f"Matched loosely: {counted(len(names), 'name')}. For one, {names['item'].iloc[0]} "
            f"{names['outcome'].iloc[0]}."
        )
    imputed = about("value")["outcome"] == "has an imputed mass"
    if imputed.any():
        yield f"The mass of {imputed.sum():,} species is imputed."
    if len(values := about("value")[~imputed]):
        yield f"Values: {listing(values['item'] + ', ' + values['outcome'], 3)}."
    if len(records := about("record")):
        yield f"Geography: {'; '.join(records['item'] + ': ' + records['outcome'])}."
    yield from about("tree")["reason"]
    yield from about("model")["reason"].drop_duplicates().head(4)
