"""The species of the trait table, matched to the tree and the taxonomy."""

from typing import Any

import pandas as pd

from phylolearn.errors import unknown
from phylolearn.study.names import by_key, nearest_names
from phylolearn.study.traits import read_taxonomy, read_traits
from phylolearn.text import key
from phylolearn.tree.tree import Tree


def match_species(study: dict[str, Any], tree: Tree) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every input species with any `reason` to drop it; and the taxonomy of every tip."""
    traits = read_traits(study)
    tips = by_key(tree.names, study["tree"]["path"])
    taxonomy = read_taxonomy(study["taxonomy"]) if "taxonomy" in study else pd.DataFrame()
    taxa = taxonomy.reindex(traits.index)

    excluded = {key(name): name for name in study["exclude"]}
    genera = traits.index.str.split().str[0]
    known = {*tips, *traits.index, *genera, *(key(name) for rank in taxa for name in taxonomy[rank].dropna())}
    for name in excluded.keys() - known:
        raise unknown("`exclude` names no species, genus, family or order:", excluded[name], map(str.capitalize, known))
    left_out = traits.index.isin(excluded) | genera.isin(excluded)
    for rank in taxa:
        left_out |= taxa[rank].map(key).isin(excluded).to_numpy()

    absent = ~traits.index.isin(tips)
    unclaimed = [name for tip, name in tips.items() if tip not in traits.index]
    guesses = nearest_names(traits["species"][absent].tolist(), unclaimed)
    reason = pd.Series(None, traits.index, dtype="str").mask(left_out, "excluded by the study")
    reason[absent] = ["not in the tree" + (f" (nearest tip: {guess})" if guess else "") for guess in guesses]

    names = [tips.get(tip, name) for tip, name in traits.pop("species").items()]
    table = pd.concat([reason.rename("reason"), taxa, traits], axis=1).set_axis(pd.Index(names, name="species"))
    return table.sort_index(), taxonomy.reindex(list(tips)).set_axis(pd.Index(tree.names, name="species"))
