"""Which of a trait table's columns are predictors when the study lists none, and why the others are not."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from phylolearn.stats.terms import is_number
from phylolearn.text import key, words

ROW_NUMBERS = re.compile(r"x|x1|v1|1|no|nr|#|index|row|row (no|number|names?)|unnamed 0|number")
IDS = re.compile(
    r"(.* )?(id|taxid|uid|objectid|tsn)|id .*|[fo]id|(taxon|species|spec|sp|usage|gbif) ?(key|code|no|number)"
)
SPREAD = r"sd|stdev|std|std ?dev|standard deviation|var|variance|cv|ci|(ci )?(lower|upper)|ci (low|high)|err|error"
ERRORS = r"sem?|stderr|std err(or)?|standard errors?|s e"
COUNTED = r"ind|individuals|specimens|samples?|sampled|obs|observations|records|measured|measurements"
COUNTS = rf"n|(n )?sample ?size( n)?|(n|no|nr|num|number|total)( of)? ({COUNTED})"
UNITS = re.compile(r"[mckµu]?m[23]?|[mkµu]?g|ml|mean|avg|average")
REMARKS = re.compile(r"year|date|notes?|comments?|remarks?|sources?|refs?|references?|citations?|authors?|authority")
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
    if _describes(heading, ERRORS, others, alone=False) or _is_error(name, heading, values, readable):
        return "it is a standard error"
    if _describes(heading, SPREAD, others):
        return "it is the spread of a measurement"
    if (whole or not numeric) and _describes(heading, COUNTS, others):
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


def _is_error(name: str, heading: str, values: pd.Series, readable: bool) -> bool:
    """Whether a heading has a word such as SE. But Se is selenium, and a 0/1 SE_Asia is a place."""
    if not re.fullmatch(rf"(.* )?({ERRORS})|({ERRORS}) .*", _subject(heading)):
        return False
    selenium = re.search(r"Se(?![a-z])", name) or {"ppm", "ppb"} & set(heading.split())
    return not selenium and not (readable and len(values) and (not is_number(values) or values.isin([0, 1]).all()))


def _subject(heading: str) -> str:
    """A heading without its unit: svl mm and mean svl both give svl."""
    return " ".join(word for word in heading.split() if not UNITS.fullmatch(word))


def _describes(heading: str, statistic: str, others: Collection[str], alone: bool = True) -> bool:
    """Whether a heading is such a statistic of another column, or stands `alone`."""
    if re.fullmatch(statistic, heading):
        return alone
    subjects = set(map(_subject, others)) if re.search(rf"\b({statistic})\b", heading) else set()
    parts = _subject(heading).split()
    halves = [(" ".join(parts[:cut]), " ".join(parts[cut:])) for cut in range(1, len(parts))]
    return any(
        re.fullmatch(statistic, one) and other in subjects for pair in halves for one, other in (pair, pair[::-1])
    )


def same_trait(one: str, other: str) -> bool:
    """Whether two columns are one trait, with or without its logarithm."""
    return key(one).removeprefix("log ") == key(other).removeprefix("log ")
