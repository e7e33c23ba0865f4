"""Slopes with their intervals, one panel a target."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels


def forest(
    labels: Labels, table: pd.DataFrame, by: str, describe: Callable[[int, str], tuple[str | int, str]]
) -> Figure:
    """`describe` gives the look and the label of each value of the column `by`."""
    slopes = table[table["_slope"]].dropna(subset="estimate")
    # One SD for all series, so that a different spread does not pass for a different slope.
    slopes["predictor_sd"] = slopes.groupby(["target", "term"])["predictor_sd"].transform("first")
    per_sd = slopes["predictor_sd"].notna()
    unit = (
        "Change per SD of the predictor" if per_sd.all() else "Change per SD of a number, or per unit of another term"
    )
    terms, series = list(slopes["term"].unique()), list(slopes[by].unique())
    height = 0.9 + len(terms) * max(0.27, 0.055 * len(series))
    figure, panels = style.panels(slopes["target"].nunique(), max(height, 1.7), sharey=True)
    for axes, (target, rows) in zip(panels, slopes.groupby("target", sort=False), strict=True):
        style.name_rows(axes, [style.wrap(labels(term), 32) for term in terms])
        axes.axvline(0, color=style.DARK, linewidth=0.6)
        for number, name in enumerate(series):
            part = rows[rows[by] == name]
            at = part["term"].map(terms.index) + style.dodge(number, len(series))
            estimate, lower, upper = (
                part[column] * part["predictor_sd"].fillna(1) for column in ("estimate", "lower", "upper")
            )
            style.intervals(axes, at, estimate, lower, upper, *describe(number, name))
        axes.set(title=style.wrap(labels(str(target))), xlabel=style.wrap(unit, 34))
    style.legend(figure, columns=3 if len(series) > 4 else 4)
    return figure
