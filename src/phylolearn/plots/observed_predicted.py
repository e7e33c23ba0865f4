"""Observed against held-out predicted values, for the study's first learner with relatives."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels, method


def draw(labels: Labels, predictions: pd.DataFrame) -> Figure:
    groups = predictions[predictions["form"] == "relatives"].groupby(["target", "folds"], sort=False)
    figure, panels = style.panels(len(groups), 2.3, sharex="row", sharey="row")
    for axes, ((target, folds), rows) in zip(panels, groups, strict=True):
        axes.plot(rows["predicted"], rows["observed"], **style.look(0), **style.cloud(len(rows)))
        axes.axline((rows["observed"].mean(),) * 2, slope=1, color=style.DARK, linewidth=0.6)
        title = f"{method(rows['learner'].iloc[0])} with relatives, {method(str(folds)).lower()} folds"
        axes.set(title=title, xlabel=style.wrap(f"Predicted: {labels(str(target))}", 52), ylabel="Observed")
    return figure
