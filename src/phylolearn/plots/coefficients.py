"""Coefficients of ordinary beside phylogenetic regression."""

import pandas as pd
from matplotlib.figure import Figure

from phylolearn.plots.forest import forest
from phylolearn.plots.labels import Labels, method


def draw(labels: Labels, coefficients: pd.DataFrame) -> Figure:
    return forest(labels, coefficients, "model", lambda _, model: (model, method(model)))
