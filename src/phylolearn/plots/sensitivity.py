"""The lambda regression's coefficients in each variant of the study."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots.forest import forest
from phylolearn.plots.labels import Labels


def draw(labels: Labels, sensitivity: pd.DataFrame) -> Figure:
    return forest(labels, sensitivity, "variant", lambda number, name: (number, name.replace("_", " ").capitalize()))
