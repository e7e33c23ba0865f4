"""Checks of a regression's residuals."""

from statistics import NormalDist

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels


def draw(labels: Labels, residuals: pd.DataFrame) -> Figure:
    groups = residuals.groupby("target" if "target" in residuals else "_response", sort=False)
    figure, panels = style.panels(2 * len(groups), 2.1, sharey="row")
    for spread, shape, (target, rows) in zip(panels[::2], panels[1::2], groups, strict=True):
        points = style.look(0) | style.cloud(len(rows))
        spread.plot(rows["predicted"], rows["residual"], **points)
        spread.axhline(0, color=style.DARK, linewidth=0.6)
        spread.set(xlabel=style.wrap(f"Predicted: {labels(str(target))}", 52), ylabel="Residual (SD)")
        quantiles = [NormalDist().inv_cdf((rank + 0.5) / len(rows)) for rank in range(len(rows))]
        shape.plot(quantiles, np.sort(rows["residual"]), **points)
        shape.axline((0, 0), slope=1, color=style.DARK, linewidth=0.6)
        shape.set_xlabel("Normal quantile")
    return figure
