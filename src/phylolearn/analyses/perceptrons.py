"""How well do the thesis's perceptrons classify held-out species?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from phylolearn.analyses.declaration import Analysis, Figure, Inputs, Output, Table
from phylolearn.io.store import Tables
from phylolearn.study.classes import two_classes
from phylolearn.study.columns import same_trait
from phylolearn.study.dataset import Dataset
from phylolearn.study.settings import Study, steps_for

if TYPE_CHECKING:
    from phylolearn.report.words import Words


def run(inputs: Inputs) -> Tables:
    from phylolearn.learn.classification import score_perceptrons

    study, classes = inputs.study, two_classes(inputs.dataset)
    terms, design = inputs.dataset.predictors()
    others = [
        term for term in terms.terms if not any(same_trait(each.name, str(classes.name)) for each in term.variables)
    ]
    X = design.loc[classes.index, [column.name for term in others for column in term.columns]]
    steps, tree = steps_for(study, "perceptrons"), inputs.dataset.brownian_tree
    return {"perceptrons": score_perceptrons(tree, X, classes, inputs.part, steps, study.folds, study.seed)}


def outputs(study: Study) -> Iterator[Output]:
    caption = (
        "Accuracy on held-out species, as the mean and range of five random starts. Weighted accuracy discounts close "
        "relatives. ESS accuracy only ranks predictions for these species, and stays near one half."
    )
    columns = {"folds": "Folds", "learner": "Learner", "form": "Form", "measure": "Measure", "n_species": "Species"}
    columns |= {"accuracy": "Accuracy", "lowest": "Lowest", "highest": "Highest"}
    yield Figure("perceptrons", "Perceptrons", caption)
    yield Table("perceptrons", "Perceptrons", caption, columns)


def findings(tables: Tables, dataset: Dataset, words: "Words") -> Iterator[str]:
    scored = tables["perceptrons"].iloc[0]
    yield (
        f"The perceptrons classify the {scored['n_species']:,} species that have a value for "
        f"{words(scored['target'])}; "
        f"{scored['n_rarer_class']:,} are in the rarer class."
    )


ANALYSIS = Analysis(
    "score_perceptrons",
    55,
    "Two classes",
    lambda study: study.classes,
    run,
    outputs,
    findings,
    keys=("preprocessing", "folds", "seed"),
    parts=lambda study: ["random", "clades"],
    minutes=lambda study, species: 5 + study.folds * species**2 / 1e7,  # Algorithm 8 is quadratic
)
