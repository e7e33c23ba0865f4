"""Errors of held-out predictions, and what each learner gains over the two baselines."""

import numpy as np
import pandas as pd

from phylolearn.tree.clades import Clades
from phylolearn.tree.tree import Tree

RESAMPLES = 2000
CLADE_SHARE = 0.05
BASELINES = {"mean": ("baseline", "ordinary"), "relatives": ("baseline", "relatives")}


def compare_learners(tree: Tree, predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """RMSE, and the percentage by which it is below each baseline's, with 95% intervals.

    Relatives err alike, so the bootstrap resamples whole clades; all learners share its draws.
    """
    sizes = Clades(tree, np.arange(len(tree))).sizes_up_to(max(int(CLADE_SHARE * len(tree)), 1))
    clade = np.repeat(np.arange(len(sizes)), sizes)[tree.find(predictions["species"])]
    keys = ["target", "folds", "learner", "form"]
    errors = predictions[keys].assign(clade=clade, square=(predictions["predicted"] - predictions["observed"]) ** 2)
    order = pd.MultiIndex.from_frame(errors[keys].drop_duplicates())
    sums = errors.groupby([*keys, "clade"])["square"].sum().unstack().loc[order]

    rng, n = np.random.default_rng(seed), len(sizes)
    table, draws = sums.to_numpy(), []
    for number in range(RESAMPLES + 1):  # the first is the sample itself
        counts = np.bincount(rng.integers(n, size=n), minlength=n) if number else np.ones(n)
        draws.append(np.sqrt(table @ counts / (sizes @ counts)))
    rmse = np.array(draws)
    measures = {"rmse": rmse}
    for name, baseline in BASELINES.items():
        columns = [order.get_loc((target, folds, *baseline)) for target, folds, _, _ in order]
        measures[f"gain_over_{name}"] = 100 * (1 - rmse / rmse[:, columns])
    result = order.to_frame(index=False)
    for name, values in measures.items():
        result[name] = values[0]
        result[f"{name}_lower"], result[f"{name}_upper"] = np.percentile(values[1:], [2.5, 97.5], axis=0)
    return result
