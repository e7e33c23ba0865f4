"""Colours for species by their highest taxon."""

import pandas as pd


def colour_groups(taxa: pd.DataFrame) -> pd.Series:
    """Each species' order, else family, with all but the largest seven as others; ordered by size."""
    rank = next((rank for rank in ("order", "family") if rank in taxa and taxa[rank].nunique() > 1), None)
    if rank is None:
        return pd.Series("Species", taxa.index, dtype="category")
    largest = list(taxa[rank].value_counts().index[:7])
    names = taxa[rank].where(taxa[rank].isin(largest), "Others")
    return names.astype(pd.CategoricalDtype(list(dict.fromkeys([*largest, *names]))))
