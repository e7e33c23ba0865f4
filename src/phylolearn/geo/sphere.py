"""Nearest sites on the globe."""

import numpy as np
from scipy.spatial import KDTree

from phylolearn.arrays import Floats, Ints


class SiteIndex:
    """Distances are in degrees, as chords of the sphere. `spacing` is the usual one between neighbours."""

    def __init__(self, longitude: Floats, latitude: Floats) -> None:
        self._index = KDTree(_in_space(longitude, latitude))
        sample = self._index.data[:: len(longitude) // 5000 + 1]
        self.spacing = float(np.median(self._index.query(sample, k=2)[0][:, 1]))

    def nearest(self, longitude: Floats, latitude: Floats, within: float) -> Ints:
        """Each place's nearest site, or -1 if none is that near."""
        distance, site = self._index.query(_in_space(longitude, latitude), distance_upper_bound=within)
        return np.where(np.isfinite(distance), site, -1)


def _in_space(longitude: Floats, latitude: Floats) -> Floats:
    x, y = np.radians(longitude), np.radians(latitude)
    return np.degrees(np.column_stack([np.cos(y) * np.cos(x), np.cos(y) * np.sin(x), np.sin(y)]))
