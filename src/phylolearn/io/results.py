"""The workflow's own tables: tab-separated UTF-8, in which text cannot act as a spreadsheet formula."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

TEXT_COLUMNS = (
    *("species", "order", "family", "genus", "reason", "group", "target", "term", "variable", "feature"),
    *("variant", "attached_to", "nearest_name"),
)
_FORMULA = re.compile(r"'*[=+\-@].")


def protect(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def restore(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell) else cell


def _map_text(table: "pd.DataFrame", function: Any) -> "pd.DataFrame":
    table = table.rename(columns=function)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(function)
    return table


def write_result(table: "pd.DataFrame", path: str | Path) -> None:
    """Write a table, with its index if that is named. Missing values are empty cells."""
    flat = _map_text(table.reset_index() if table.index.name else table, protect)
    flat.to_csv(path, sep="\t", index=False, float_format="%.12g", lineterminator="\n")


def read_result(path: str | Path, index: str | None = None) -> "pd.DataFrame":
    import pandas as pd

    text = dict.fromkeys(TEXT_COLUMNS, "str")
    table = pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""], dtype=text, low_memory=False)
    table = _map_text(table, restore)
    return table.set_index(index) if index else table


def read_results(paths: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat(map(read_result, paths), ignore_index=True)
