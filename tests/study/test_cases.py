"""Small inputs that each stand for a kind of fault."""

import pytest
from running import CASES, noted, prepared

from phylolearn import InputError
from phylolearn.analyses.fit_tables import target_fit

CLEAN = """dup-unused mrbayes-con-two newick-spaces nexus-ntax nexus-subgenus nexus-utree species-codes species-epithet
tip-suffix"""


def case(name):
    return prepared(CASES / name / "study.yaml")


def coefficients(name):
    dataset = case(name)
    return dataset.regression(dataset.responses[0]).fit().coefficients


@pytest.mark.parametrize("name", CLEAN.split())
def test_the_clean_slope(name):
    row = coefficients(name).loc["size"]
    assert (row.estimate, round(row.p_value, 4)) == (pytest.approx(0.510676, abs=1e-6), 0.0317)


@pytest.mark.parametrize(
    ("name", "term", "slope"),
    [
        ("column-named-group", "group", "-0.083"),
        ("na-decimals", "mass", "0.050"),
        ("near-zero-sisters", "size", "0.53"),
        ("zero-sisters", "size", "0.534"),
        ("negative-rounding", "size", "0.515735"),
    ],
)
def test_slopes(name, term, slope):
    assert round(coefficients(name).estimate[term], len(slope.split(".")[1])) == float(slope)


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("column-named-intercept", ["mass", "habitat = forest", "`intercept`"]),
        ("case-categories", ["morph = Aa", "morph = BB", "morph = aa"]),
        ("plus-minus", ["mass", "habitat = forest", "crest = -"]),
        ("bookkeeping", ["mass", "habitat = forest", "N"]),
        ("column-N", ["size", "N"]),
        ("xlsx-stray-cell", ["mass", "habitat = forest"]),
    ],
)
def test_terms(name, terms):
    assert coefficients(name).index.tolist() == ["intercept", *terms]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dot-thousands", "'1.100' may hold decimals or thousands. Give `decimal"),
        ("mixed-units", "line 2, column mass: '6.4 g'"),
        ("tenths-resampled", "temperature_scale: 0.1"),
        ("bands-mislabelled", "cannot be what they are named"),
        ("bands-mislabelled-picked", "cannot be what they are named"),
        ("no-lengths", "`lengths: grafen` or `lengths: equal`"),
        ("repeats", "individuals: true"),
        ("too-many-terms", "`predictors`"),
        ("unused-column", "specimens.*`predictors`"),
        ("empty-species", "the column species is empty"),
    ],
)
def test_refusals_name_the_cause(name, message):
    with pytest.raises(InputError, match=message):
        case(name)


@pytest.mark.parametrize(
    ("name", "topic", "item", "text"),
    [
        ("species-codes", "column", "Tree name", "matches most tips"),
        ("bookkeeping", "column", "X", "left out: it numbers the rows"),
        ("tip-suffix", "name", "Alpina alba", "ALPIIDAE"),
        ("points-authors", "name", "Alpina alba", "Novus, 1901"),
        ("negative-mcc", "tree", "the tree", "1 negative branch length (down to -0.05)"),
        ("na-decimals", "value", "mass in t.csv", "2 cells missing"),
        ("gbif-fossil", "record", "Records of fossils", "1"),
        ("coastal", "record", "Records given an adjoining cell's climate", "4"),
        ("raster-fill", "record", "Fill values in the climate, not used", "10"),
    ],
)
def test_what_is_done_is_listed(name, topic, item, text):
    assert text in noted(case(name), topic)[item]


@pytest.mark.parametrize("name", ["gbif-fossil", "gbif-zip", "points-authors"])
def test_only_wild_records_give_climate(name):
    assert case(name).table.bio1_mean[["Alpina alba", "Alpina minor"]].round(1).tolist() == [8.7, 9.4]


def test_coasts_fill_values_and_ages():
    assert len(case("coastal").species) == 12
    assert case("raster-fill").table.bio12_min.min() > 300
    tree = case("negative-mcc").tree
    assert tree.depth[tree.tips] == pytest.approx(1)


@pytest.mark.parametrize("name", ["near-zero-sisters", "zero-sisters"])
def test_a_brownian_fit_that_one_pair_decides_is_no_result(name):
    tables, _ = target_fit(case(name).regression("speed"), "speed", "BM")
    assert tables["coefficients"].estimate.isna().all()
    assert "Alpina alba" in tables["fits"].note.item() and "Alpina minor" in tables["fits"].note.item()
