"""The one reader of users' tables."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.errors import InputError
from phylolearn.io import numerals
from phylolearn.io.cells import read_cells
from phylolearn.study.names import find
from phylolearn.text import key

MISSING = ("", "NA", "N/A", "#N/A", "n.a.", "NaN", "NULL", "?", "-", "–", "—", ".", "-999", "-9999")
SPECIES = ("species", "taxon", "binomial", "scientific name", "scientificName", "species name", "tip", "name")
MAX_CELLS = 50_000_000
_TRAILING_ZEROS = re.compile(r"(?<=\d)[.,]0+$")


class Table:
    """A table as text, indexed by line. Columns are found whatever their case, and typed when asked for.

    `expected` names mark the header. With `narrow` no other column is kept; `rows` reads only so many.
    """

    def __init__(
        self, spec: dict[str, Any], expected: Iterable[Any] = (), narrow: bool = False, rows: int | None = None
    ) -> None:
        self.path, self.spec = spec["path"], spec
        wanted = {key(name) for name in (*expected, spec.get("species"), *SPECIES) if name}
        self._missing = {str(text).casefold() for text in ("", *spec.get("na", MISSING))}
        self._separator, header, body = read_cells(spec, wanted)
        self.header = [name or f"column {number}" for number, name in enumerate(header, 1)]
        self.unnamed = [name for name, written in zip(self.header, header, strict=True) if not written]
        kept = [at for at, name in enumerate(self.header) if not narrow or key(name) in wanted or at < 2]
        lines, cells = [], []
        for line, row in islice(body, rows):
            lines.append(line)
            cells.append([row[at] for at in kept] if narrow else row)
            if len(lines) * len(kept) > MAX_CELLS:
                raise InputError(f"{self.path} is over the limit of {MAX_CELLS:,} cells.")
        if not lines:
            raise InputError(f"{self.path} has no rows below its header.")
        self.lines = pd.Index(lines, name="line")
        self._cells = np.array(cells, dtype=object)
        self._places: dict[str, list[int]] = {}
        for place, at in enumerate(kept):
            self._places.setdefault(key(self.header[at]), []).append(place)

    def has(self, name: str) -> bool:
        return key(name) in self._places

    def column(self, name: str | None, usual: Iterable[str] = ()) -> str:
        """The heading that is `name`; if that is None, the first of the `usual` names that is there."""
        candidates = [name] if name is not None else list(usual)
        chosen = next(filter(self.has, candidates), candidates[0])
        if len(self.header) == 1 and not self.has(chosen):
            raise InputError(f"{self.path} has one column. Separate cells by commas, semicolons or tabs.")
        return find(chosen, self.header, f"{self.path} has no column")

    def _distinct(self, name: str) -> tuple[np.ndarray, list[str | None]]:
        """Each row's place among the column's distinct texts, of which the missing ones are None."""
        places = self._places[key(name if self.has(name) else self.column(name))]
        if len(places) > 1:
            raise InputError(f"{self.path} has {len(places)} columns named '{name}'.")
        codes, texts = pd.factorize(self._cells[:, places[0]])
        tidy = (" ".join(text.replace("\u200b", "").split()) for text in texts)
        return codes, [None if self._is_missing(text) else text for text in tidy]

    def _is_missing(self, text: str) -> bool:
        return (_TRAILING_ZEROS.sub("", text) if text[-1:] == "0" else text.casefold()) in self._missing

    def text(self, name: str) -> pd.Series:
        codes, texts = self._distinct(name)
        return pd.Series(np.array(texts, dtype=object)[codes], self.lines, dtype="str", name=name)

    def is_text(self, name: str) -> bool:
        """Whether most entries do not start like a number; or none is one, and they do not share a unit."""
        codes, texts = self._distinct(name)
        votes = np.array([0 if t is None else -1 if re.match(r"\W{0,3}\d", t) else 1 for t in texts])
        if votes[codes].sum() > 0:
            return True
        units = set()
        for text in filter(None, texts):
            if numerals.is_numeral(text):
                return False
            units.add(re.sub(r"[-\d.,\s]", "", text))
        return len(units) > 1

    def numbers(self, name: str) -> pd.Series:
        codes, texts = self._distinct(name)
        mark = self.spec.get("decimal") or numerals.evident_mark(filter(None, texts))
        mark = mark or self._guess_mark(name, codes, texts)
        values = [np.nan if text is None else numerals.parse(text, mark) for text in texts]
        for code, value in enumerate(values):
            if value is None or abs(value) == np.inf:
                hint = (
                    ""
                    if any(text and value is not None for text, value in zip(texts, values, strict=True))
                    else ". If the column holds categories, give its `reference`"
                )
                raise self._fault(name, codes, code, f"'{texts[code]}' is not a number like 12{mark}5{hint}")
        return pd.Series(np.array(values, dtype=float)[codes], self.lines, name=name)

    def _guess_mark(self, name: str, codes: np.ndarray, texts: list[str | None]) -> str:
        """The mark for a column that does not show it: 1.234 and 1,234 can each be read in two ways."""
        unclear = [code for code, t in enumerate(texts) if t and ("." in t or "," in t) and numerals.parse(t, ".")]
        if not unclear:
            return "."
        text = texts[unclear[0]] or ""
        written = "." if "." in text else ","
        usual = "," if self._separator == ";" else "."
        elsewhere = numerals.evident_mark(cell.strip() for cell in self._cells[:10_000].ravel())
        if written == (elsewhere or usual) or (written == "." and self._separator in ("", ",")):
            return written
        fault = f'\'{text}\' may hold decimals or thousands. Give `decimal: "."` or `decimal: ","` for this file'
        raise self._fault(name, codes, unclear[0], fault)

    def _fault(self, name: str, codes: np.ndarray, code: int, fault: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[np.argmax(codes == code)]}, column {name}: {fault}.")

    def values(self, name: str) -> pd.Series:
        return self.categories(name) if self.is_text(name) else self.numbers(name)

    def categories(self, name: str) -> pd.Series:
        """Text, each entry in its commonest spelling. In a column of numbers, 2.0 and 2 are one category."""
        text = self.text(name)
        if all(map(numerals.is_numeral, text.dropna().unique())):
            return self.numbers(name).map("{:.12g}".format, na_action="ignore").astype("str")
        spellings = text.value_counts().sort_index().sort_values(kind="stable").index
        return text.map(key, na_action="ignore").map({key(spelling): spelling for spelling in spellings}).astype("str")

    def species_column(self) -> str:
        """The column that the study names, else one with a usual heading, else the first that holds text."""
        if "species" in self.spec or any(map(self.has, SPECIES)):
            return self.column(self.spec.get("species"), SPECIES)
        return next((name for name in self.header if self.has(name) and self.is_text(name)), self.header[0])

    def require(self, bad: pd.Series, fault: str) -> None:
        """Stop at the first line that is bad."""
        if bad.any():
            raise InputError(f"{self.path}, line {bad.idxmax()}: {fault}")

    def by_species(self, values: pd.DataFrame) -> pd.DataFrame:
        """The rows that have any value, indexed by the species' key. A species may repeat only exactly."""
        names = self.text(self.species_column())
        rows = values.set_index(names.map(key, na_action="ignore").rename("key"), append=True)
        rows = rows[names.notna().to_numpy()].dropna(how="all").reset_index("key").drop_duplicates()
        repeated = rows["key"].duplicated()
        self.require(repeated, f"{names[repeated.idxmax()] if repeated.any() else ''} has other values above.")
        return rows.set_index("key")
