"""Names as people type them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from phylolearn.errors import InputError, nearest, unknown
from phylolearn.text import key


def by_key(names: Iterable[str], where: str) -> dict[str, str]:
    spelling: dict[str, str] = {}
    for name in names:
        if spelling.setdefault(key(name), name) != name:
            raise InputError(f"'{name}' and '{spelling[key(name)]}' in {where} are the same name.")
    return spelling


def find(name: object, options: Iterable[str], missing: str) -> str:
    """The option that is this name, however it is typed."""
    choices = list(options)
    matches = [option for option in choices if option == name] or [o for o in choices if key(o) == key(name)]
    if not matches:
        raise unknown(missing, name, choices)
    return matches[0]


def nearest_names(names: Sequence[str], options: Sequence[str]) -> list[str | None]:
    """For each name the most alike option, sought among those that share most runs of four letters."""

    def runs(name: str) -> set[str]:
        padded = f" {key(name)} "
        return {padded[at : at + 4] for at in range(len(padded) - 3)}

    holders: dict[str, list[int]] = {}
    for number, option in enumerate(options if names else []):
        for run in runs(option):
            holders.setdefault(run, []).append(number)
    found = []
    for name in names:
        rarest = sorted((holders.get(run, []) for run in sorted(runs(name))), key=len)
        shared = Counter(number for numbers in rarest if len(numbers) <= 500 for number in numbers)
        found.append(nearest(name, [options[number] for number, _ in shared.most_common(5)], 0.5))
    return found
