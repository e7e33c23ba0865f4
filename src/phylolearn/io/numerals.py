"""Numbers written with either decimal mark."""

import re
from collections.abc import Iterable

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
