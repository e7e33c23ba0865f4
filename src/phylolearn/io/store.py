"""Working files: named tables that come back with their types. They hold arrays and JSON, and no pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phylolearn.io.atomic import replacing

Tables = dict[str, pd.DataFrame]


def store(path: str | Path, tables: Mapping[str, pd.DataFrame], facts: Any = None) -> None:
    """Save tables, with any index that is named, and plain `facts`."""
    arrays: dict[str, Any] = {}
    layout = {}
    for name, table in tables.items():
        columns = [*([(table.index.name, table.index.to_series())] if table.index.name else []), *table.items()]
        entries = []
        for heading, column in columns:
            if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
                values: Any = column.to_numpy()
                entries.append({"name": heading})
            else:
                values, distinct = pd.factorize(column)
                kind = str(column.dtype if column.dtype != object else pd.Series(distinct.tolist()).dtype)
                entries.append({"name": heading, "type": kind, "values": distinct.tolist()})
            entries[-1]["array"] = f"a{len(arrays)}"
            arrays[f"a{len(arrays)}"] = values
        layout[name] = {"columns": entries, "indexed": bool(table.index.name), "rows": len(table)}
    arrays["layout"] = np.frombuffer(json.dumps([layout, facts]).encode(), np.uint8)
    with replacing(path) as draft, open(draft, "wb") as file:
        np.savez(file, **arrays)


def load(path: str | Path) -> tuple[Tables, Any]:
    """The tables and the facts."""
    with np.load(path) as arrays:
        layout, facts = json.loads(arrays["layout"].tobytes())
        return {name: _table(arrays, **entry) for name, entry in layout.items()}, facts


def count_rows(path: str | Path, table: str) -> int:
    with np.load(path) as arrays:
        return json.loads(arrays["layout"].tobytes())[0][table]["rows"]


def _table(arrays: Any, columns: list[dict[str, Any]], indexed: bool, rows: int) -> pd.DataFrame:
    values = []
    for entry in columns:
        array = arrays[entry["array"]]
        if "values" in entry:
            array = pd.Series(np.array([*entry["values"], None], dtype=object)[array]).astype(entry["type"]).array
        values.append((entry["name"], array))
    index = pd.Index(values[0][1], name=values[0][0]) if indexed else pd.RangeIndex(rows)
    return pd.DataFrame(dict(values[indexed:]), index)
