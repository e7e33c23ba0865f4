"""The name under which each species' occurrences are filed."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from phylolearn.io.table import Table
from phylolearn.text import key


def synonym_table(spec: dict[str, Any], rows: int | None = None) -> pd.DataFrame:
    """Pairs of keys: the study's name, which may be spread over several columns, and its synonym."""
    parts = spec.get("name", ["species"])
    synonym = spec.get("synonym", "synonym")
    table = Table(spec, (*parts, synonym), narrow=True, rows=rows)
    names = table.text(parts[0])
    for part in parts[1:]:
        names = names + " " + table.text(part)
    return pd.DataFrame({"name": names, "synonym": table.text(synonym)}).dropna().map(key).drop_duplicates()


def filed_names(species: Sequence[str], available: Collection[str], spec: dict[str, Any] | None) -> dict[str, str]:
    """Each species' own key if that is available; else its only synonym, unless another species has a claim.

    A shared range would count the same climate twice.
    """
    filed = {name: key(name) for name in species if key(name) in available}
    if spec is None:
        return filed
    pairs = synonym_table(spec)
    lacking = {key(name): name for name in species if name not in filed}
    pairs = pairs[pairs["name"].isin(lacking) & pairs["synonym"].isin(set(available))]
    claims, options = Counter([*filed.values(), *pairs["synonym"]]), Counter(pairs["name"])
    for name, synonym in pairs.itertuples(index=False):
        if claims[synonym] == options[name] == 1:
            filed[lacking[name]] = synonym
    return filed
