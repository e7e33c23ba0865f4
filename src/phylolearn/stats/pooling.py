"""Rubin's rules, for one regression fitted on several trees."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit


def pool(summaries: Sequence[pd.DataFrame], df_residual: int) -> pd.DataFrame:
    """One summary with 95% intervals, on Barnard and Rubin's degrees of freedom."""
    m = len(summaries)
    if m == 1:
        return summaries[0].assign(df=float(df_residual))
    estimates, errors = (np.array([summary[name] for summary in summaries]) for name in ("estimate", "std_error"))
    estimate = estimates.mean(axis=0)
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=1)
    total = (errors**2).mean(axis=0) + between
    share = between / total
    observed = (df_residual + 1) / (df_residual + 3) * df_residual * (1 - share)
    df = 1 / (share**2 / (m - 1) + 1 / observed)
    error = np.sqrt(total)
    t, margin = estimate / error, stdtrit(df, 0.975) * error
    columns = [estimate, error, t, 2 * stdtr(df, -np.abs(t)), estimate - margin, estimate + margin, df]
    return pd.DataFrame(np.column_stack(columns), summaries[0].index, [*summaries[0].columns, "df"])
