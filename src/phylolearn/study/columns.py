"""Which of a trait table's columns are predictors when the study lists none, and why the others are not."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from phylolearn.stats.terms import is_number
from phylolearn.text import key, words

ROW_NUMBERS = re.compile(r"x|x1|v1|1|no|nr|#|index|row|row (no|number|names?)|unnamed 0|number")
IDS = re.compile(r"(.* )?(id|taxid|uid)|id .*|(taxon|species|usage|gbif) (key|code|no|number)")
SPREAD = r"sd|stdev|std dev|standard deviation|var|variance|cv|ci|ci (low|high|lower|upper)"
ERRORS = r"sem?|stderr|std err(or)?|standard errors?|s e"
COUNTED = r"ind|individuals|specimens|samples?|sampled|obs|observations|records|measured|measurements"
SAMPLE_SIZES = re.compile(rf"n|sample size|(n|no|nr|num|number)( of)? ({COUNTED})")
REMARKS = re.compile(r"year|date|notes?|comments?|remarks?|sources?|references?|citations?|authors?|authority")
TAXA = re.compile(r"kingdom|phylum|(sub|super|infra)?(order|family)|tribe|genus|species|epithet")


def why_no_predictor(name: str, column: pd.Series, others: Collection[str], readable: bool) -> str:
    """The reason to leave a column out, or "". `others` are the table's other headings, as their words."""
    heading, values = " ".join(words(name)), column.dropna()
    numeric = readable and is_number(column)
    whole = numeric and not (values % 1).any()
    if whole and values.is_unique and (ROW_NUMBERS.fullmatch(heading) or _counts_rows(values)):
        return "it numbers the rows"
    if IDS.fullmatch(heading) and (whole or not numeric):
        return "it is an identifier"
    if name != "Se" and re.fullmatch(rf"({ERRORS})( .*)?|.* ({ERRORS})", heading):  # but Se is selenium
        return "it is a standard error"
    if _describes(heading, SPREAD, others):
        return "it is the spread of a measurement"
    if (whole or not numeric) and (SAMPLE_SIZES.fullmatch(heading) or _describes(heading, "n", others)):
        return "it is a sample size"
    if REMARKS.fullmatch(heading):
        return "it is a remark, a source or a date"
    if TAXA.fullmatch(heading) and not numeric:
        return "it is a taxon"
    if readable and values.nunique() < 2:
        return "it is the same for all species" if len(values) else "it is empty"
    if readable and not numeric and values.nunique() > len(values) / 2:
        return "it is text in which most entries are unique"
    return ""


def _counts_rows(values: pd.Series) -> bool:
    """Whether whole numbers rise as the lines do, apart from any lines that were dropped."""
    return len(values) > 4 and np.ptp(values.to_numpy() - values.index.to_numpy()) == 0


def _describes(heading: str, statistic: str, others: Collection[str]) -> bool:
    """Whether a heading is such a statistic, alone or of another column."""
    match = re.fullmatch(rf"(?:{statistic})(?: (?P<after>.*))?|(?P<before>.*) (?:{statistic})", heading)
    subject = match and (match["after"] or match["before"])
    return bool(match) and (
        not subject or any(each in others for each in (subject, f"{subject} mean", f"mean {subject}"))
    )


def same_trait(one: str, other: str) -> bool:
    """Whether two columns are one trait, with or without its logarithm."""
    return key(one).removeprefix("log ") == key(other).removeprefix("log ")
