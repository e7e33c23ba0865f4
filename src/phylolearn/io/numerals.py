"""Numbers as they are written: with either decimal mark, and among codes for missing values."""

import re
from collections.abc import Iterable

import numpy as np

from phylolearn.arrays import Floats, Ints

NINES = (-9, -99, -99.9, -99.99, -999.99, -9999.9, -999999, 99, 999, 999.9, 9999, 99999, 999999)
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?=\{mark}?\d)([1-9]\d{{0,2}}([\{other} '\u00a0\u202f]\d{{3}})+|\d*)(\{mark}\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {".": str.maketrans("", "", ", '\u00a0\u202f"), ",": str.maketrans(",", ".", ". '\u00a0\u202f")}


def parse(text: str, mark: str) -> float | None:
    """The number, if the text is one when `mark` is the decimal mark."""
    text = text.replace("\u2212", "-")
    return float(text.translate(_PLAIN[mark])) if _PATTERNS[mark].fullmatch(text) else None


def is_numeral(text: str) -> bool:
    return any(parse(text, mark) is not None for mark in ".,")


def evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first text that is a number under one mark only."""
    for text in texts:
        if "." in text or "," in text:
            marks = [mark for mark in ".," if parse(text, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


def look_like_thousands(marked: list[str], whole: list[str], vouched: bool) -> bool:
    """Whether numbers such as 1.100, beside whole numbers such as 320, may be thousands.

    A program that writes 320 bare would not write the last zero of 1.100. Unless other cells vouch for the
    decimal mark, it is also suspect if the whole numbers are the larger ones.
    """
    if not whole or all(int(text) == 0 for text in whole):
        return False
    largest = max(abs(float(text.replace(",", ".").replace("\u2212", "-"))) for text in marked)
    return any(text.endswith("0") for text in marked) or (not vouched and max(map(int, whole)) > 2 * largest)


def suspect_code(numbers: Floats, rows: Ints) -> int | None:
    """The place of a number such as -99 or 9999 that lies far from all others. `rows` gives each row's place."""
    for place in np.flatnonzero(np.isin(numbers, NINES)):
        value, others = numbers[place], numbers[np.isfinite(numbers) & (numbers != numbers[place])]
        if len(others) < 2:
            continue
        gap, repeated = max(others.min() - value, value - others.max()), np.count_nonzero(rows == place) > 1
        only_negative = value < 0 <= others.min() and (repeated or value < -9)
        if only_negative or gap > (3 if repeated or value < 0 else 10) * np.ptp(others):
            return int(place)
    return None
