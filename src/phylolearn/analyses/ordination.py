"""Principal components and the self-organising map of a study's standardised predictors."""

import numpy as np
import pandas as pd

from phylolearn.analyses.analysis import Data, stacked
from phylolearn.learn.pca import PhyloPCA
from phylolearn.learn.scalers import MapStd
from phylolearn.learn.som import SelfOrganizingMap


def _variables(data: Data) -> pd.DataFrame:
    """The predictors; a lone one is joined by the targets."""
    return data.X if data.X.shape[1] > 1 else data.X.join(data.Y)


def principal_components(data: Data) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Loadings with each component's share of variance, and the first two scores."""
    X, loadings, scores = _variables(data), {}, {}
    for form, tree in (("ordinary", None), ("phylogenetic", data.tree)):
        pca = PhyloPCA(tree, standardize=True).fit(X)
        scores[form] = pca.transform(X).iloc[:, :2]
        parts = zip(pca.get_feature_names_out(), pca.components_, pca.explained_variance_ratio_, strict=True)
        for component, axis, share in parts:
            loadings[form, component] = pd.DataFrame({"share": share, "term": X.columns, "loading": axis})
    return stacked(loadings, "form", "component"), stacked(scores, "form")


def self_organizing_map(data: Data, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The code vectors in the predictors' own units, and each species' unit."""
    X = _variables(data)
    scaler = MapStd().fit(X)
    som = SelfOrganizingMap(random_state=seed).fit(scaler.transform(X))
    units = som.predict(scaler.transform(X))
    counts = np.bincount(units, minlength=len(som.positions_))
    codes = {
        (unit, x, y, counts[unit]): pd.DataFrame({"term": X.columns, "value": code})
        for unit, ((x, y), code) in enumerate(
            zip(som.positions_, scaler.inverse_transform(som.components_), strict=True)
        )
    }
    return stacked(codes, "unit", "x", "y", "n_species"), units.to_frame()
