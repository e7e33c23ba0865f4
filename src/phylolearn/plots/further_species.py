"""Predictions for further species, such as fossils."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels

ATTACHMENTS = ("genus", "family", "root")
MOST_NAMED = 30


def draw(labels: Labels, further_species: pd.DataFrame) -> Figure:
    groups = further_species.groupby("target", sort=False)
    figure, panels = style.panels(len(groups), 3.4)
    for axes, (target, rows) in zip(panels, groups, strict=True):
        rows = rows.dropna(subset="prediction").sort_values("prediction", kind="stable").reset_index()
        named = len(rows) <= MOST_NAMED
        for number, attachment in enumerate(ATTACHMENTS):
            part, look = rows[rows["attachment"] == attachment], style.look(number)
            axes.hlines(
                part.index, part["lower"], part["upper"], color=look["color"], linewidth=1 if named else 0.4, alpha=0.6
            )
            axes.plot(part["prediction"], part.index, linestyle="", markersize=3.5 if named else 1.5, **look)
        if named and len(rows):
            style.name_rows(axes, [name[:30] for name in rows["species"]])
            axes.tick_params(axis="y", labelsize=6)
        else:
            axes.set(yticks=[], ylabel=f"{len(rows)} species, in order of prediction")
        axes.set_xlabel(style.wrap(labels(str(target)), 36))
    handles = [style.dot(f"Attached at the {name}", **style.look(number)) for number, name in enumerate(ATTACHMENTS)]
    style.legend(figure, handles)
    figure.legends[0].set_title("Ages are not used: each species is treated as living today")
    return figure
