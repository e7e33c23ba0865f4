"""False-positive rates on the study's tree."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels, method

TRUTHS = {"independent": "Independent species", "lambda": "Lambda 0.5", "BM": "Brownian motion"}


def draw(labels: Labels, false_positives: pd.DataFrame) -> Figure:
    figure, (axes,) = style.panels(1, 2.5)
    style.name_rows(axes, list(TRUTHS.values()))
    axes.axvline(5, color=style.DARK, linewidth=0.6, linestyle="--", label="Nominal 5%")
    for number, (model, rows) in enumerate(false_positives.groupby("model", sort=False)):
        at = rows["truth"].map(list(TRUTHS).index) + style.dodge(number, 4)
        style.intervals(
            axes, at, 100 * rows["rate"], 100 * rows["lower"], 100 * rows["upper"], str(model), method(str(model))
        )
    axes.set(xlabel="False positives (% of simulations)", ylabel="Truth", xlim=(0, None))
    style.legend(figure, columns=5)
    return figure
