"""Which spellings in a column of text are one category."""

import re
from collections.abc import Iterable

from phylolearn.errors import InputError
from phylolearn.text import key


def merge_spellings(by_count: Iterable[str], letter_case: str | None) -> dict[str, str]:
    """For each spelling, the commonest one of its category. `by_count` has the commonest last.

    Forest and forest are one. AA, Aa and aa are three. Of M and m it cannot be known.
    """
    groups: dict[str, list[str]] = {}
    for spelling in by_count:
        groups.setdefault(key(spelling), []).append(spelling)
    cased = [group for group in groups.values() if len({re.sub(r"[\W_]", "", each) for each in group}) > 1]
    if cased and letter_case is None:
        if all(_is_genotype(name) for name in groups) and any(map(_is_heterozygote, sum(groups.values(), []))):
            letter_case = "keep"
        elif all(len(name) <= 2 or _is_genotype(name) for name in groups):
            raise InputError(
                f"'{cased[0][0]}' and '{cased[0][1]}' may be one category or two. Give `letter_case: ignore` or "
                "`letter_case: keep` for this file"
            )
    if letter_case == "keep":
        return {spelling: spelling for group in groups.values() for spelling in group}
    return {spelling: group[-1] for group in groups.values() for spelling in group}


def _is_genotype(name: str) -> bool:
    return len(name) <= 2 or re.fullmatch(r"(([a-z]+)[/|]?\2[ ;,/]?)+", name) is not None


def _is_heterozygote(spelling: str) -> bool:
    pairs = re.findall(r"(?i)([a-z])[/|]?(\1)", spelling)
    return any(one != other for one, other in pairs)
