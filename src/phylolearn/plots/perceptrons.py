"""The perceptrons' accuracy on held-out species."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels, method


def draw(labels: Labels, perceptrons: pd.DataFrame) -> Figure:
    figure, panels = style.panels(6, 1.5, columns=3, sharey=True, sharex=True)
    learners = list(perceptrons["learner"].unique())
    for axes, ((folds, measure), rows) in zip(
        panels, perceptrons.groupby(["folds", "measure"], sort=False), strict=True
    ):
        style.name_rows(axes, [method(name) for name in learners])
        for number, (form, part) in enumerate(rows.groupby("form")):
            at = part["learner"].map(learners.index) + style.dodge(number, 2)
            style.intervals(axes, at, part["accuracy"], part["lowest"], part["highest"], str(form), method(str(form)))
        axes.set(title=f"{method(str(folds))} folds", xlabel=f"Accuracy, {measure}")
    scored = perceptrons.iloc[0]
    figure.supylabel(
        f"{style.wrap(labels(scored['target']))}\nTwo classes, {scored['n_species']:,} species", ma="center"
    )
    style.legend(figure)
    return figure
