"""The names under which each species' occurrences are filed."""

from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from phylolearn.geo.specs import Synonyms
from phylolearn.io.notes import Note
from phylolearn.io.table import Table
from phylolearn.text import key, keys, species_name
from phylolearn.tree.names import latin, match


def synonym_pairs(spec: Synonyms | None, rows: int | None = None) -> list[tuple[str, str]]:
    """The study's name, which may be spread over several columns, with its synonym."""
    if spec is None:
        return []
    table = Table(spec, (*spec.name, spec.synonym), narrow=True, rows=rows)
    pairs = pd.DataFrame({"name": table.joined(spec.name), "synonym": table.text(spec.synonym)})
    return list(pairs.dropna().drop_duplicates().itertuples(index=False, name=None))


def filed_names(
    species: Sequence[str], written: Collection[str], synonyms: Iterable[tuple[str, str]], pooled: bool
) -> tuple[dict[str, list[str]], list[Note]]:
    """Each species' own name if that is there; else its only synonym, unless another species has a claim.

    A shared range would count the same climate twice. Records are `pooled` over their names' authors.
    """
    own = set(keys(species))
    groups: dict[str, list[str]] = {}
    for name in sorted(written, key=lambda name: (len(name), name)):
        groups.setdefault(latin(name) if pooled and key(name) not in own else key(name), []).append(name)
    spellings = list(groups.values())
    matches = match(species, [names[0] for names in spellings], synonyms)
    filed, notes = {}, []
    for row, (name, place) in enumerate(zip(species, matches.places, strict=True)):
        if place >= 0:
            filed[name] = spellings[place]
            how = matches.loose.get(row, "by its Latin part")
            others = [other for other in filed[name] if species_name(other) != name]
            notes += [Note("name", name, f"has the occurrences of {other}", how) for other in others]
    return filed, notes
