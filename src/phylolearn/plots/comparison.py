"""Held-out errors of every learner, against the two baselines."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels, method

FORMS = ("ordinary", "phylogenetic", "relatives")
BASELINES = {"ordinary": ("The mean", "--"), "relatives": ("Relatives alone", ":")}


def draw(labels: Labels, comparison: pd.DataFrame) -> Figure:
    learners = list(comparison["learner"].unique())
    groups = comparison.groupby(["target", "folds"], sort=False)
    figure, panels = style.panels(len(groups), 0.6 + 0.3 * len(learners), sharey=True, sharex="row")
    for axes, ((target, folds), rows) in zip(panels, groups, strict=True):
        style.name_rows(axes, [method(name) for name in learners])
        for number, form in enumerate(FORMS):
            part = rows[rows["form"] == form]
            at = part["learner"].map(learners.index) + 1.15 * style.dodge(number, 3)
            style.intervals(axes, at, part["rmse"], part["rmse_lower"], part["rmse_upper"], form, method(form))
            gains = part["gain_over_relatives" if form == "relatives" else "gain_over_mean"]
            for row, gain in zip(at[part["learner"] != "baseline"], gains[part["learner"] != "baseline"], strict=True):
                text = f"{round(gain):+d}%".replace("-", "−")
                axes.text(
                    1.01,
                    row,
                    text,
                    transform=axes.get_yaxis_transform(),
                    fontsize=5.5,
                    va="center",
                    color=style.look(form)["color"],
                )
        for form, (name, dashes) in BASELINES.items():
            level = rows.loc[(rows["learner"] == "baseline") & (rows["form"] == form), "rmse"].iloc[0]
            axes.axvline(level, color=style.DARK, linestyle=dashes, linewidth=0.7, label=name, zorder=1)
        axes.text(1.01, 0, "Gain", transform=axes.get_yaxis_transform(), fontsize=5.5, va="center")
        axes.set(title=f"{method(str(folds))} folds", xlabel=style.wrap(f"RMSE: {labels(str(target))}", 48))
    style.legend(figure, columns=5)
    return figure
