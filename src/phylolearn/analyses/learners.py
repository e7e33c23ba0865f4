"""Which learner predicts a held-out species best, and does any beat the mean and the relatives?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from phylolearn.analyses.declaration import Analysis, Export, Figure, Inputs, Output, Table, slug
from phylolearn.errors import counted
from phylolearn.io.store import Tables
from phylolearn.study.dataset import Dataset, trees_of
from phylolearn.study.settings import Study, steps_for

if TYPE_CHECKING:
    from phylolearn.report.words import Words


def run(inputs: Inputs) -> Tables:
    from phylolearn.learn.comparison import compare_learners
    from phylolearn.learn.cross_validation import cross_validate

    study, dataset = inputs.study, inputs.dataset
    sample, parts = dataset.sample(inputs.part), []
    for learner in ("baseline", *study.learners):
        steps, tree = steps_for(study, learner), sample.tree
        if any("PhyloPCA" in step for step in steps or []):
            tree = trees_of([dataset.brownian_tree], sample.y.index)[0]
        parts.append(cross_validate(tree, sample.X, sample.y, learner, steps, study.folds, study.seed))
    predictions = pd.concat(parts, ignore_index=True)
    comparison = compare_learners(sample.tree, predictions, study.seed).assign(n_species=len(sample.y))
    return {"comparison": comparison, "predictions": dataset.as_written(predictions)}


def outputs(study: Study) -> Iterator[Output]:
    yield Figure(
        "comparison",
        "Errors of the learners",
        "Root mean squared error on held-out species, with 95% intervals from resampling clades. "
        "Random folds ask about "
        "a species with known relatives, clade folds about a new lineage. The gain is how far the error is below that "
        "of the same learner's baseline: relatives alone for learners with relatives, otherwise the mean.",
    )
    yield Table(
        "comparison",
        "Errors of the learners",
        "Root mean squared error on held-out species, and the percentage by which it is below that of the mean and of "
        "relatives alone. The 95% intervals come from resampling clades, and are paired for the gains.",
        {"folds": "Folds", "learner": "Learner", "form": "Form", "n_species": "n", "rmse": "RMSE"}
        | {"gain_over_mean": "Gain on mean (%)", "gain_over_relatives": "On relatives (%)"},
    )
    caption = "Held-out predictions of the study's first learner, with relatives. On the line they are exact."
    first = {"learner": str(study.learners[0])}
    yield Figure("observed_predicted", "Observed against predicted", caption, ("predictions",), only=first)
    for learner in ("baseline", *study.learners):
        for target in study.targets:
            path = f"models/predictions/{learner}/{slug(target)}.tsv"
            yield Export(path, "predictions", {"learner": learner, "target": target})


def findings(tables: Tables, dataset: Dataset, words: "Words") -> Iterator[str]:
    learners = tables["comparison"].query("learner != 'baseline'")
    winners = learners.loc[learners.groupby(["target", "folds"], sort=False)["rmse"].idxmin()]
    sentences = []
    for folds, case in (("random", "a species with known relatives"), ("clades", "a new clade")):
        best = winners[winners["folds"] == folds]
        clear = best[["gain_over_mean_lower", "gain_over_relatives_lower"]].gt(0).all(axis=1).sum()
        sentences.append(
            f"For {case}, the best learner's error is {_range(best['gain_over_mean'], words)} that of the mean and "
            f"{_range(best['gain_over_relatives'], words)} that of relatives alone; it clearly beats "
            f"both for {clear} of "
            f"{counted(len(best), 'target')}."
        )
    errors = learners.pivot(index=["target", "folds", "learner"], columns="form", values="rmse")
    yield " ".join(sentences) + (
        " The best is picked on the same folds, which flatters it a little. Without relatives, a phylogenetic learner "
        f"beats its ordinary twin in {(errors['phylogenetic'] < errors['ordinary']).sum()} of {len(errors)} cases."
    )
    for target, rows in winners.groupby("target", sort=False):
        parts = (
            f"under {words.method(row['folds'])} folds, {words.method(row['learner'])} ({words.method(row['form'])}) "
            for _, row in rows.iterrows()
        )
        errors_of = (
            f"{part.lower()}with RMSE {words.number(rmse)}" for part, rmse in zip(parts, rows["rmse"], strict=True)
        )
        yield f"The best learner for {words(str(target))}: {'; '.join(errors_of)}."


def _range(gains: pd.Series, words: "Words") -> str:
    low, high = round(gains.min()), round(gains.max())
    if low == high == 0:
        return "about"
    if low < 0 < high:
        return f"between {-low}% above and {high}% below"
    return f"{words.span(gains.abs())}% {'below' if low >= 0 else 'above'}"


ANALYSIS = Analysis(
    "cross_validate",
    50,
    "Which learner predicts best?",
    lambda study: study.targets,
    run,
    outputs,
    findings,
    keys=("learners", "preprocessing", "folds", "seed"),
    parts=lambda study: study.targets,
    minutes=lambda study, species: 10 + study.folds * species / 500,
)
