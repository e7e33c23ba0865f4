"""Figure 7.3: the code vectors of the self-organising map."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Wedge

from phylolearn.plots import style
from phylolearn.plots.hexagons import hexagons
from phylolearn.plots.labels import Labels

HATCHES = ("", "//////")


def draw(labels: Labels, som_codes: pd.DataFrame) -> Figure:
    figure, axes, _ = hexagons(som_codes)
    terms, handles = list(som_codes.groupby("term", sort=False))[: style.MOST_TERMS], []
    angle = 360 / len(terms)
    for number, (term, rows) in enumerate(terms):
        fill = {"facecolor": style.look(number)["color"], "hatch": HATCHES[number // 8], "edgecolor": "white"}
        share = (rows["value"] - rows["value"].min()) / (np.ptp(rows["value"]) or 1)
        for x, y, radius in zip(rows["x"], rows["y"], 0.05 + 0.41 * share, strict=True):
            axes.add_patch(Wedge((x, y), radius, 90 - angle * (number + 1), 90 - angle * number, linewidth=0.3, **fill))
        handles.append(Patch(label=labels(str(term))[:36], **fill))
    style.legend(figure, handles, columns=3)
    return figure
