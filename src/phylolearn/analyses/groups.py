"""Species counts and effective sample sizes of a study's orders and families."""

from collections.abc import Sequence

import pandas as pd

from phylolearn.stats.ess import KINDS, effective_sample_size
from phylolearn.tree.tree import Tree

UNASSIGNED = "Unassigned"


def group_counts(species: pd.DataFrame, known: Sequence[str], rank: str) -> pd.DataFrame:
    """The species in each taxon of a rank, largest first within the known ranks above it."""
    if rank not in known:
        return pd.DataFrame({rank: [UNASSIGNED], "n_species": [len(species)]})
    ranks = known[: known.index(rank) + 1]
    counts = species[list(ranks)].fillna(UNASSIGNED).value_counts().rename("n_species").reset_index()
    ascending = [True] * (len(ranks) - 1) + [False, True]
    return counts.sort_values([*ranks[:-1], "n_species", ranks[-1]], ascending=ascending)


def group_sample_sizes(tree: Tree, species: pd.DataFrame, ranks: Sequence[str]) -> pd.DataFrame:
    groups = [("study", "All species", species.index)]
    for rank in ranks:
        members = sorted(species.groupby(rank).groups.items(), key=lambda group: -len(group[1]))
        groups += [(rank, str(name), names) for name, names in members]
    rows = [
        [rank, name, len(names), *(effective_sample_size(tree, names, kind) for kind in KINDS)]
        for rank, name, names in groups
    ]
    return pd.DataFrame(rows, columns=["rank", "group", "n_species", *KINDS])
