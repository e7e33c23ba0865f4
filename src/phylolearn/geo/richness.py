"""How many of a study's species are at each site."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd


def richness(presence: str | Path, counted: Iterable[bool]) -> pd.DataFrame:
    """`presence` comes from `species_climate`; `counted` says which of its species are in the study."""
    with open(presence, "rb") as stream:
        longitude, latitude, usable = np.load(stream).T
        counts = np.zeros(len(usable), dtype=int)
        for wanted in counted:
            counts[np.load(stream)] += wanted
    return pd.DataFrame({"longitude": longitude, "latitude": latitude, "n_species": counts})[usable > 0]
