"""What the benchmarks share: seeded data, a clock, and Markdown rows."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import phylolearn as pl

ROOT = Path(__file__).parent.parent
SEED = 20270


def regression_data(tree: pl.Tree, model: str = "lambda") -> tuple[pd.DataFrame, pd.Series]:
    """Ten predictors and a response, in another order than the tips and with underscores in the names."""
    parameter = 0.7 if model == "lambda" else 3 / tree.height
    traits = pl.simulate_traits(tree, 11, model, parameter, SEED).sample(frac=1, random_state=SEED)
    traits = traits.rename(lambda name: name.replace(" ", "_"))
    noise = traits.pop("x11")
    return traits, (1 + traits["x1"] - traits["x2"] / 2 + noise).rename("y")


def cpu_time(call: Callable[[], Any], budget: float = 1.0) -> tuple[float, Any]:
    """The median CPU time of the calls that fit in the budget, and the result. Compile first."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
    return statistics.median(times), result


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def warm_up() -> None:
    """Compile every kernel, so that no timing includes that."""
    tree = pl.simulate_tree(20)
    X, y = regression_data(tree)
    pl.PGLS(tree, "kappa").fit(X, y).profile(2)
    for regressor in (pl.PhyloTreeRegressor, pl.PhyloKNeighborsRegressor):
        regressor(tree).fit(X, y).predict(X)
    for perceptron in (pl.ESSPocketPerceptron, pl.ESSGuidedPerceptron):
        perceptron(tree, epochs=1).fit(X, y > y.median())
    pl.SelfOrganizingMap(epochs=1).fit(X)
