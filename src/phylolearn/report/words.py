"""The phrases that findings share."""

from dataclasses import dataclass

import pandas as pd

from phylolearn.errors import listing
from phylolearn.plots.labels import Labels, method, number

LEVEL = 0.05


@dataclass(frozen=True)
class Words:
    """Called with a variable or a term, it gives that one's label."""

    labels: Labels
    method = staticmethod(method)
    number = staticmethod(number)

    def __call__(self, term: str) -> str:
        return self.labels(term)

    def span(self, values: pd.Series) -> str:
        """3 to 8, in whole numbers."""
        return " to ".join(map(str, sorted({round(values.min()), round(values.max())})))

    def estimate(self, row: pd.Series) -> str:
        return f"{number(row['estimate'])} (95% interval {number(row['lower'])} to {number(row['upper'])})"

    def terms(self, tests: pd.DataFrame, coefficients: pd.DataFrame) -> str:
        """What the marginal tests of one regression say. `coefficients` is indexed by column."""
        found, others = [], []
        for _, test in tests.iterrows():
            p = f"p = {number(test['p_value'])}"
            if test["p_value"] >= LEVEL:
                others.append(f"{self(test['term'])} ({p})")
            elif test["_column"]:
                row = coefficients.loc[test["_column"]]
                found.append(f"{self(test['_column'])} has a coefficient of {self.estimate(row)}, {p}")
            else:
                found.append(f"{self(test['term'])} matters (F = {number(test['F'])} on {test['df']} df, {p})")
        sentences = ["; ".join(found)] if found else []
        sentences += [f"No clear effect: {listing(others, 12)}"] if others else []
        return ". ".join(sentences) + "."
