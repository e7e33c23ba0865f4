"""What would the targets be for further species, such as fossils?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from phylolearn.analyses.declaration import Analysis, Figure, Inputs, Output, Table, joined
from phylolearn.io.store import Tables
from phylolearn.stats.formula import Formula
from phylolearn.stats.terms import Terms
from phylolearn.study.dataset import JOINT, Dataset, trees_of
from phylolearn.study.settings import Study

if TYPE_CHECKING:
    from phylolearn.report.words import Words


def run(inputs: Inputs) -> Tables:
    from phylolearn.learn.attachment import predict_further, taxa_of, validate_attachment

    dataset, asked, values = inputs.dataset, inputs.dataset.questions, inputs.further["values"]
    formula = Formula.of_columns("", [names for names in asked.products if set(names) <= set(values)])
    alike: dict[tuple[str, ...], list[pd.Series]] = {}  # targets of the same species share the work
    for target in asked.targets:
        y = dataset.sample(target).y
        alike.setdefault(tuple(y.index), []).append(y)
    parts = []
    for responses in alike.values():
        Y = pd.concat(responses, axis=1)
        table, tree, taxa = (
            dataset.table.loc[Y.index],
            trees_of(dataset.trees[:1], Y.index)[0],
            taxa_of(dataset.taxa.loc[Y.index]),
        )
        terms = Terms(formula, table, asked.reference, JOINT)
        X, new = terms.frame(table), terms.frame(values)
        usable = {each.name: pd.notna(each.values(values)).all(axis=1) for each in terms.variables}
        lacking = [", ".join(name for name in usable if not usable[name][row]) for row in range(len(values))]
        predicted = predict_further(tree, taxa, X, Y, inputs.further["taxa"], new, lacking)
        checks = validate_attachment(tree, taxa, X, Y, inputs.study.seed)
        parts.append({"further_species": predicted.assign(n_species=len(Y)), "further_validation": checks})
    unused = pd.DataFrame({"name": [name for name in asked.predictors if name not in values]})
    return joined(parts) | {"unused": unused, "further_notes": inputs.further["notes"]}


def outputs(study: Study) -> Iterator[Output]:
    caption = (
        "Predictions with 95% intervals from a lambda regression on the predictors that the further species have, each "
        "attached at its genus, else its family, else the root. Ages are not used: a fossil is "
        "treated as living today. "
        "Intervals are normal, so they can cross a natural limit such as zero."
    )
    columns = {"species": "Species", "attachment": "Attached at", "prediction": "Prediction", "lower": "Lower"}
    yield Figure("further_species", "Further species", caption)
    yield Table("further_species", "Further species", caption, columns | {"upper": "Upper", "note": "Note"})
    yield Table(
        "further_validation",
        "Further species, validation",
        "Error and coverage of the 95% intervals for living species that were hidden and then attached: a species at "
        "its genus, a genus at its family, and a family at the root. The model has one rate of evolution, so the table "
        "also gives the least covered order (or family) of those with 30 species or more.",
        {"attachment": "Attached at", "n_species": "Species", "rmse": "RMSE", "rmse_of_mean": "RMSE of the mean"}
        | {"coverage": "Coverage", "worst_taxon": "Least covered", "worst_coverage": "Its coverage"},
    )


def findings(tables: Tables, dataset: Dataset, words: "Words") -> Iterator[str]:
    predicted, checks = tables["further_species"].groupby("species")["prediction"].count(), tables["further_validation"]
    text = f"The study predicts {(predicted > 0).sum()} of {len(predicted)} further species"
    lacking = "; ".join(map(words, tables["unused"]["name"]))
    text += f", without what their table lacks: {lacking}. " if lacking else ", from all its predictors. "
    for note in tables["further_notes"].itertuples():
        text += f"In {note.item}: {note.outcome} ({note.reason}). "
    if len(checks):
        text += f"For hidden living species, the 95% prediction intervals cover {words.span(100 * checks['coverage'])}%"
        for _, row in checks.dropna(subset="worst_taxon").sort_values("worst_coverage").head(1).iterrows():
            text += f", and as few as {row['worst_coverage']:.0%} in {row['worst_taxon']}"
        text += ". "
    yield text + "The ages of fossils are not used: each is treated as living today."


ANALYSIS = Analysis(
    "predict_further",
    60,
    "Further species",
    lambda study: study.further,
    run,
    outputs,
    findings,
    keys=("seed",),
    reads=("further",),
    minutes=lambda study, species: 5 + len(study.targets) * species / 500,
)
