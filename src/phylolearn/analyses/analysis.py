"""What every analysis of a study starts from."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from phylolearn.io.results import read_result
from phylolearn.tree.tree import Tree
from phylolearn.tree.write import stored_tree


@dataclass(frozen=True)
class Data:
    tree: Tree
    X: pd.DataFrame
    Y: pd.DataFrame

    @classmethod
    def read(cls, files: Any, targets: list[str] | None = None) -> Self:
        """From a job's named inputs, with the given targets or else all responses."""
        X, Y = (read_result(path, "species").astype(float) for path in (files.design, files.responses))
        return cls(stored_tree(files.trees), X, Y if targets is None else Y[targets])


def network_solvers(X: pd.DataFrame) -> tuple[str, ...]:
    """Those that a study can afford, the preferred first. Beyond 20 terms Levenberg-Marquardt is too slow."""
    return ("lm", "lbfgs", "gd") if X.shape[1] <= 20 else ("lbfgs", "gd")


def stacked(tables: dict[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """One long table, with the keys as its first columns. A named index becomes a column too."""
    flat = {key: table.reset_index(drop=table.index.name is None) for key, table in tables.items()}
    return pd.concat(flat, names=[*names, None]).reset_index(list(names)).reset_index(drop=True)
