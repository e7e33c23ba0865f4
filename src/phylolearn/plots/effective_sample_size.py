"""Effective sample sizes beside species counts."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels

MOST_GROUPS = 50
SERIES = {"information": "ESS, information", "regression": "ESS, regression", "mean": "ESS, mean"}


def draw(labels: Labels, effective_sample_size: pd.DataFrame) -> Figure:
    table = effective_sample_size.nlargest(MOST_GROUPS, "n_species").sort_index().reset_index()
    figure, (axes,) = style.panels(1, 1 + 0.16 * len(table))
    style.name_rows(axes, [name[:40] for name in table["group"]])
    axes.barh(table.index, table["n_species"], 0.6, color="#CCCCCC", label="Species")
    for number, (kind, label) in enumerate(SERIES.items()):
        axes.plot(
            table[kind], table.index + style.dodge(number, 3) / 2, linestyle="", label=label, **style.look(number)
        )
    for row in table.index[1:][table["rank"].to_numpy()[1:] != table["rank"].to_numpy()[:-1]]:
        axes.axhline(row - 0.5, color=style.DARK, linewidth=0.5)
    axes.set(xlim=(0.8, 1.3 * table["n_species"].max()), xlabel="Number of species")
    style.logarithmic(axes)
    style.legend(figure)
    return figure
