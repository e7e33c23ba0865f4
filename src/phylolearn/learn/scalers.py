"""The lecture's mapminmax and mapstd, with one observation a row."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from phylolearn.errors import require_between
from phylolearn.stats.rows import named_columns


def labelled(values: np.ndarray, like: Any, columns: Any = None) -> Any:
    """The values as a DataFrame with the species of `like`, if that has any."""
    if not isinstance(like, pd.DataFrame):
        return values
    return pd.DataFrame(np.asarray(values), like.index, like.columns if columns is None else columns)


def _known(scaler: Any, X: Any) -> Any:
    named = isinstance(X, pd.DataFrame) and hasattr(scaler, "feature_names_in_")
    return named_columns(X, scaler.feature_names_in_) if named else X


class MapMinMax(MinMaxScaler):
    """Maps each column's training range to `feature_range`. A constant goes to the lower end."""

    def __init__(self, feature_range: tuple[float, float] = (-1, 1)) -> None:
        super().__init__(feature_range)

    def transform(self, X: Any) -> Any:
        X = _known(self, X)
        return labelled(super().transform(X), X)

    def inverse_transform(self, X: Any) -> Any:
        X = _known(self, X)
        return labelled(super().inverse_transform(X), X)


class MapStd(StandardScaler):
    """Gives each column the `mean` and sample standard deviation `std`. A constant goes to the mean."""

    scale_: np.ndarray

    def __init__(self, mean: float = 0.0, std: float = 1.0) -> None:
        super().__init__()
        self.mean = mean
        self.std = std

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """scikit-learn's `fit` ends here too, with n where the lecture has n - 1."""
        require_between("std", self.std, 0, np.inf, ends=False)
        n = super().partial_fit(X, y, sample_weight).n_samples_seen_
        self.scale_ = self.scale_ * np.sqrt(n / np.maximum(n - 1, 1)) / self.std
        return self

    def transform(self, X: Any) -> Any:
        X = _known(self, X)
        return labelled(super().transform(X) + self.mean, X)

    def inverse_transform(self, X: Any) -> Any:
        X = _known(self, X)
        return labelled(super().inverse_transform(np.asarray(X) - self.mean), X)
