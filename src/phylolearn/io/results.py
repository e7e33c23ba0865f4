"""Tables for people: tab-separated UTF-8, in which text cannot act as a spreadsheet formula."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from phylolearn.io.atomic import write_text

_FORMULA = re.compile(r"'*[=+\-@].")


def protect(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_tsv(table: pd.DataFrame) -> str:
    """Numbers have 12 digits, and missing values are empty cells."""
    table = table.rename(columns=protect)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].astype(object).map(protect)
    return table.to_csv(sep="\t", index=False, float_format="%.12g", lineterminator="\n")


def write_result(table: pd.DataFrame, path: str | Path) -> None:
    write_text(path, as_tsv(table))
