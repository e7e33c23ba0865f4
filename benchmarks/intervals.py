"""How often a slope's 95% interval holds the true slope, with each kind of sampling modelled and ignored."""

from collections import defaultdict

import numpy as np
import pandas as pd
from timing import SEED, header, row

import phylolearn as pl

RUNS, SLOPE, WITHIN_SLOPE = 1000, 0.5, 0.2
# For each kind of sampling: the model of evolution that is true and is fitted, and what models the sampling.
SAMPLING = {
    "errors": ("lambda", {"error": "se"}),
    "noise": ("BM", {"noise": True}),
    "individuals": ("lambda", {"individuals": True}),
}


def simulate(sampling: str, tree: pl.Tree, rng: np.random.Generator) -> pd.DataFrame:
    """A predictor with lambda 0.7, and residuals that evolve to a variance of 1 before they are sampled."""
    x = pl.simulate_traits(tree, 1, "lambda", 0.7, rng)["x1"]
    residual = pl.simulate_traits(tree, 1, "lambda", 1.0 if sampling == "noise" else 0.7, rng)["x1"]
    data = pd.DataFrame({"x": x, "y": SLOPE * x + residual})
    if sampling == "errors":
        data["se"] = rng.lognormal(np.log(0.4), 0.8, len(data))
        data["y"] += rng.normal(0, data["se"])
    elif sampling == "noise":
        data["y"] += rng.normal(0, 0.5, len(data))
    else:
        data = data.loc[data.index.repeat(rng.integers(1, 9, len(data)))]
        deviation = pd.Series(rng.normal(0, 0.5, len(data)), data.index)
        deviation -= deviation.groupby(level=0).transform("mean")
        data = data.assign(x=data["x"] + deviation, y=data["y"] + WITHIN_SLOPE * deviation + rng.normal(size=len(data)))
    return data


def misses(sampling: str, n: int) -> dict[str, list[tuple[float, float]]]:
    """For each way of fitting and each run, the interval's ends less the true slope."""
    model, options = SAMPLING[sampling]
    rng, found = np.random.default_rng(SEED), defaultdict(list)
    for run in range(RUNS):
        tree = pl.simulate_tree(n, random_state=SEED + run)
        data = simulate(sampling, tree, rng)
        means = data.groupby(level=0).mean()
        for method in ("ML", "REML"):
            table = pl.regress("y ~ x", data, tree, model=model, method=method, **options).coefficients
            plain = pl.regress("y ~ x", means, tree, model=model, method=method).coefficients
            slopes = {method: (table.loc["x"], SLOPE), f"Ignored, {method}": (plain.loc["x"], SLOPE)}
            if sampling == "individuals":
                slopes[f"Within, {method}"] = table.loc["x (within species)"], WITHIN_SLOPE
            for name, (slope, truth) in slopes.items():
                found[name].append((slope["lower"] - truth, slope["upper"] - truth))
    return found


def cell(ends: list[tuple[float, float]]) -> str:
    lower, upper = np.array(ends).T
    return f"{np.mean((lower <= 0) & (upper >= 0)):.1%} ({np.mean(upper - lower):.3f})"


def main() -> None:
    chance = 100 * 1.96 * np.sqrt(0.95 * 0.05 / RUNS)
    print(
        f"Coverage of 95% intervals, and their mean width, in {RUNS:,} runs. Chance alone gives ±{chance:.1f} points."
    )
    print("An ignored sampling is the same model of evolution, fitted to species' values or means alone.")
    header("Sampling", "Model", "Species", "ML", "REML", "Ignored, ML", "Ignored, REML")
    for sampling, (model, _) in SAMPLING.items():
        for n in (30, 300):
            cells = {name: cell(ends) for name, ends in misses(sampling, n).items()}
            row(sampling, model, n, cells["ML"], cells["REML"], cells["Ignored, ML"], cells["Ignored, REML"])
            if sampling == "individuals":
                row("the slope within species", model, n, cells["Within, ML"], cells["Within, REML"], "", "")


main()
