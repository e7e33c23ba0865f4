"""What correction does to the slopes that a screen finds."""

import numpy as np
import pandas as pd

LEVEL = 0.05
OUTCOMES = ("neither", "ordinary only", "lambda only", "survives", "reversed")


def outcomes(associations: pd.DataFrame) -> pd.DataFrame:
    """For each target and term, its `outcome`, and the `sign` of the slope that was found."""
    ordinary, corrected = (
        associations[associations["model"] == name].set_index(["target", "term"]) for name in ("ordinary", "lambda")
    )
    before, after = ordinary["q_value"] <= LEVEL, corrected["q_value"] <= LEVEL
    flipped = before & after & (ordinary["estimate"] * corrected["estimate"] < 0)
    outcome = pd.Categorical.from_codes(before + 2 * after + flipped, pd.Index(OUTCOMES))
    return pd.DataFrame({"outcome": outcome, "sign": np.sign(corrected["estimate"].where(after, ordinary["estimate"]))})


def found_by_model(associations: pd.DataFrame) -> pd.Series:
    return (associations["q_value"] <= LEVEL).groupby(associations["model"], sort=False).sum()
