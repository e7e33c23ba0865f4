"""Climate statistics for each species, over the sites where it occurs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.errors import InputError
from phylolearn.geo.layers import climate_layers, statistic_columns
from phylolearn.geo.occurrences import read_occurrences
from phylolearn.geo.rasters import Sampler
from phylolearn.study.names import nearest_names
from phylolearn.study.synonyms import filed_names
from phylolearn.text import key

MAX_SITE_VALUES = 100_000_000


def species_climate(
    study: dict[str, Any], species: Sequence[str], presence: str | Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each species' statistics, or else the nearest unused name, and counts of what was used and dropped.

    The sites and each species' share of them are streamed to the file `presence`, for `richness`.
    """
    layers = climate_layers(study["climate"])
    occurrences = read_occurrences(study["occurrences"], study.get("sites", {}), layers[0])
    sites = occurrences.sites
    if len(sites) * len(layers) > MAX_SITE_VALUES:
        raise InputError(f"Sites times climate variables is over the limit of {MAX_SITE_VALUES:,}.")
    sampler = Sampler(sites.longitude, sites.latitude)
    values = np.empty((len(layers), len(sites)))
    for row, layer in enumerate(layers):
        values[row] = layer.read(sampler)
        if np.isnan(values[row]).all():
            raise InputError(f"No site has a value of {layer.name}. Does {layer.file.address} cover the sites?")
    usable = np.isnan(values).sum(axis=0) == 0

    filed = filed_names(species, occurrences.names, study["occurrences"].get("synonyms"))
    names = [name for name in species if name in filed]
    statistics = np.full((len(names), len(layers), 4), np.nan)
    n_sites = np.zeros(len(names), dtype=int)
    with open(presence, "wb") as stream:
        np.save(stream, np.column_stack([sites.longitude, sites.latitude, usable]))
        for row, name in enumerate(names):
            present = occurrences.sites_of(filed[name])
            present = present[usable[present]]
            np.save(stream, present.astype(np.int32))
            n_sites[row] = len(present)
            if len(present):
                own = values.take(present, axis=1)
                low, high = own.min(axis=1), own.max(axis=1)
                sd = np.where(low < high, own.std(axis=1, ddof=min(len(present) - 1, 1)), 0.0)
                statistics[row] = np.column_stack([own.mean(axis=1), low, high, sd])

    index = pd.Index(names, name="species")
    table = pd.DataFrame(statistics.reshape(len(names), 4 * len(layers)), index, statistic_columns(layers))
    table.insert(0, "n_sites", n_sites)
    strangers = sorted(set(occurrences.names) - set(filed.values()))
    lacking = [name for name in species if name not in filed]
    hints = pd.Series(nearest_names(lacking, strangers), lacking, dtype="str").str.capitalize()
    table = table.reindex(pd.Index([*names, *lacking], name="species")).assign(nearest_name=hints)
    counts = occurrences.counts | {
        "Sites without climate": int((~usable).sum()),
        "Sites used": int(usable.sum()),
        "Names in the occurrences that are no species of the study": len(strangers),
        "Species with occurrence data": len(names),
        "Species found under a synonym": sum(filed[name] != key(name) for name in names),
    }
    return table, pd.DataFrame({"item": list(counts), "count": list(counts.values())})
