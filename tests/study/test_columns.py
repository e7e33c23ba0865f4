"""Which column holds the species, and which columns are only bookkeeping."""

import numpy as np
import pandas as pd
import pytest

from phylolearn import InputError, Tree, regress, simulate_tree
from phylolearn.io.specs import SpeciesTable
from phylolearn.io.table import Table
from phylolearn.study.columns import why_no_predictor
from phylolearn.text import words
from phylolearn.tree.names import match
from phylolearn.tree.rooting import at_outgroup

NAMES = [f"Aus {letter}us" for letter in "bcdfghklmnpr"]
TYPO, SISTERS = ["Aus buss", *NAMES[1:]], NAMES[1:] + NAMES[:1]
FRACTIONS, COUNTS, FLAGS = [0.3, 0.1, 0.8, 0.5], [7, 3, 12, 3], [0, 1, 1, 0]


def tree_of(names):
    shape = simulate_tree(len(names))
    return Tree(shape.parent, shape.length, names)


@pytest.fixture(params=["table", "regress"])
def chosen(request, write):
    def choose(**columns):
        data = pd.DataFrame({**columns, "y": np.sin(np.arange(12))})
        if request.param == "regress":
            return regress("y ~ 1", data, tree_of(NAMES)).regression.cases.species_column
        return Table(SpeciesTable(path=str(write("t.csv", data.to_csv(index=False))))).species(NAMES)[0][0]

    return choose


def test_columns_of_names_that_disagree_are_asked_about(chosen):
    for columns in ({"species": TYPO, "sister": SISTERS}, {"sister": SISTERS, "animal": NAMES}):
        with pytest.raises(InputError, match="disagree.*`species`"):
            chosen(**columns)
    assert chosen(sister=SISTERS, species=NAMES) == "species"
    assert chosen(species=TYPO, in_tree=NAMES) == "in_tree"


@pytest.mark.parametrize("suffix", ["_FAM_ORD", "|AB123"])
def test_names_and_outgroups_match_past_a_suffix(suffix):
    tree = tree_of([name + suffix for name in NAMES])
    assert match(NAMES, tree.names).places == list(range(12))
    assert at_outgroup(tree, ["aus_cus"]).names == at_outgroup(tree, [tree.names[1]]).names


def test_an_outgroup_that_fits_two_tips_is_refused():
    with pytest.raises(InputError, match="fits 2 names"):
        at_outgroup(tree_of(["Aus bus 1", "Aus bus 2", *NAMES[1:]]), ["Aus bus"])


@pytest.mark.parametrize(
    ("names", "values", "reason"),
    [
        ("SVL_sd, SVL_sd_mm, Mass SD, size_err", FRACTIONS, "it is the spread of a measurement"),
        ("SE, sizeSE, Mass Se, se_other", FRACTIONS, "it is a standard error"),
        ("Mass N, Sample size (n), n_size", COUNTS, "it is a sample size"),
        ("OBJECTID, FID, TSN, SpecCode", COUNTS, "it is an identifier"),
        ("Se, Se_ppm, liver_Se, Mass N, SVL_mm, beak_error", FRACTIONS, ""),
        ("SE_Asia", FLAGS, ""),
        ("leaf_N, litter size", COUNTS, ""),
    ],
)
def test_bookkeeping_is_told_from_traits(names, values, reason):
    names = names.split(", ")
    headings = {" ".join(words(name)) for name in ["SVL_mm", "Mass (g)", "size", "leaf_area", *names]}
    for name in names:
        assert why_no_predictor(name, pd.Series(values), headings, True) == reason, name
