"""The two classes that a study gives the perceptrons."""

import pandas as pd

from phylolearn.errors import InputError
from phylolearn.stats.terms import is_number
from phylolearn.study.dataset import Dataset


def two_classes(dataset: Dataset) -> pd.Series:
    """Whether each species with all predictors is above a threshold, or in the second of two categories."""
    spec = dataset.questions.classes
    assert spec is not None
    column = dataset.table.dropna(subset=[spec.target, *dataset.questions.predictors])[spec.target]
    if is_number(column) and (spec.above is not None or column.nunique() > 2):
        classes = column > (column.median() if spec.above in (None, "median") else spec.above)
    elif column.nunique() > 2:
        raise InputError(f"`classes` needs two categories, but {column.name} has {column.nunique()}.")
    else:
        classes = column == max(column, default=None)
    if classes.nunique() < 2:
        raise InputError(f"`classes` puts every species in one class of {column.name}. Change `above`.")
    return classes.astype(int)
