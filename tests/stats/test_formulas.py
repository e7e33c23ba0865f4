"""What a formula and a table may hold, and what is said when they hold something else."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from phylolearn import InputError, Tree, regress, simulate_traits, simulate_tree
from phylolearn.stats.formula import Formula, named_columns

TREE = simulate_tree(60)
DATA = simulate_traits(TREE, 4, "lambda", 0.7).set_axis(["y", "a", "b", "c"], axis=1)
DATA = DATA.assign(g=["u", "v", "w", "v"] * 15, h=["dry"] * 35 + ["wet"] * 25, mass=np.exp(DATA.c))
LETTERS = [f"v{number}" for number in range(26)]


def names(formula, data=DATA, **options):
    return regress(formula, data, TREE, **options).coefficients.index.tolist()


@pytest.mark.parametrize(
    "code",
    [
        "I(open('PATH', 'w'))",
        "{open('PATH', 'w')}",
        "I(__import__('os').mkdir('PATH'))",
        "`open('PATH', 'w')`",
        "I(`open`('PATH', 'w'))",
        "log(a, base=open('PATH', 'w'))",
        "C(g, open('PATH', 'w'))",
        "a.to_csv('PATH')",
        "I((a).to_csv('PATH'))",
        "I([open('PATH', 'w') for x in a])",
        "I((lambda: open('PATH', 'w'))())",
    ],
)
def test_a_formula_runs_no_code(code, tmp_path):
    code = code.replace("PATH", str(tmp_path / "made"))
    for formula in (f"y ~ {code}", f"{code} ~ a"):
        with pytest.raises(InputError):
            regress(formula, DATA, TREE)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "right",
    [
        "f1 * f2 * f3",
        "*".join(LETTERS),
        "*".join(LETTERS[:13]),
        f"({'+'.join(LETTERS)})^26",
        "(a + b)^" + "9" * 4500,
        "(a + b)^99^2",
        "(a + b)^(9:9)",
        "I(a^9^9^9^9)",
        "I(a + 9^9^9^9)",
        "poly(a, 1000000000)",
        "I(" + "a+" * 2000 + "a)",
        "I(" + "-" * 900 + "a)",
        "a + " * 10000 + "a",
    ],
    ids=lambda right: right[:20],
)
def test_a_huge_formula_is_refused_quickly(right):
    levels = [f"level{number % 50}" for number in range(60)]
    data = DATA.assign(f1=levels, f2=levels, f3=levels, **dict.fromkeys(LETTERS, DATA.a))
    names("y ~ a")  # the imports are not what is timed
    start = time.process_time()
    with pytest.raises(InputError):
        regress(f"y ~ {right}", data, TREE)
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ mas", "'mas'. Did you mean 'mass'"),
        ("y ~ . - mas", "'mas'. Did you mean 'mass'"),
        ("y ~ Mass + a + mass:a", "two ways: Mass and mass"),
        ("y ~ lg(mass)", "unknown function 'lg'"),
        ("y ~ log(a)", r"log\(a\) is undefined"),
        ("y ~ log(g)", "g holds categories"),
        ("y ~ a^2", r"write I\(a\^2\)"),
        ("y ~ a b", "missing"),
        ("y ~ I(`a`1)", "Cannot read"),
        ("y ~ a + (1 | g)", "random effects"),
        ("y ~ 2 * a", "number among its terms"),
        ("y ~ a * (b - 1)", "outside all brackets"),
        ("y ~ a %in% (g + h)", "one variable"),
        ("y ~ a + y", "both sides"),
        ("y ~ a + I(2 * a)", r"I\(2 \* a\) follows from a"),
        ("y ~ I(y / 2)", "follows exactly"),
        ("y ~ (a + b) * * c", "Cannot read"),
        ("y ~ (a - a) / g", "Cannot read"),
        ("y ~ a +", "Cannot read"),
        ("y ~ 0", "neither a term nor an intercept"),
        ("a + b", "needs one ~"),
        ("g ~ a", "g holds categories"),
        ("h ~ a", "h has only two values"),
        ("poly(y, 2) ~ a", "one column"),
        ("y ~ factor(a)", "a has 60 categories"),
    ],
)
def test_errors_name_the_column_or_term(formula, message):
    with pytest.raises(InputError, match=message):
        regress(formula, DATA, TREE)


def test_spellings():
    assert names("y ~ . - Mass - g - h - c") == ["intercept", "a", "b"]
    assert names("y ~ poly(a, 2, raw = T)")[1:] == ["poly(a, 2, raw = T)[1]", "poly(a, 2, raw = T)[2]"]
    assert names("y ~ g") == ["intercept", "g = u", "g = w"]
    assert names("y ~ C(g)", reference={"g": "w"}) == ["intercept", "C(g) = u", "C(g) = v"]
    assert named_columns("log(y) ~ I(a / `b c`) + .") == ["y", "a", "b c", "."]
    assert Formula.of_columns("y", [["a"], ["b c"], ["a", "b c"], ["b c", "a"]]).text == "y ~ a + `b c` + `b c`:a"


def test_a_slope_for_each_level_is_kept_where_r_would_force_the_first_to_zero():
    assert names("y ~ a:b + a:g") == ["intercept", "a:b", "a:g = v", "a:g = u", "a:g = w"]


def test_two_values_are_fitted_only_on_request():
    assert names("y ~ a", DATA.assign(y=(DATA.y > 0) * 1), family="gaussian") == ["intercept", "a"]


def test_doubtful_columns_are_refused():
    for cell, message in {"1,5": "row t1 has '1,5'", -999: "code for a missing value"}.items():
        with pytest.raises(InputError, match=message):
            names("y ~ a", DATA.assign(a=[cell, *DATA.a[1:]]))


def test_too_few_rows_say_what_was_dropped():
    with pytest.raises(InputError, match="3 species are too few.*57 no value for a"):
        names("y ~ a + b", DATA.assign(a=DATA.a[:3]))


def test_results_come_back_under_the_users_labels_and_order():
    data = DATA.rename_axis("taxon").reset_index().sample(frac=1, random_state=0)
    data.index = [f"row {number % 50}" for number in range(60)]  # some labels repeat
    data.iloc[3, 0], data.iloc[7, 2] = "absent", np.nan
    fit, used = regress("y ~ a * g", data, TREE), data.iloc[np.delete(np.arange(60), [3, 7])]
    assert fit.dropped.reason.to_dict() == {"row 3": "not in the tree", "row 7": "no value for a"}
    for result in (fit.fitted, fit.residuals, fit.standardized_residuals, fit.predict(used)):
        assert result.index.equals(used.index)
    assert_allclose(fit.fitted + fit.residuals, used.y)
    assert_allclose(fit.predict(used).prediction, fit.fitted)
    assert fit.predict(data).prediction.isna().tolist() == data.a.isna().tolist()
    pd.testing.assert_frame_equal(fit.coefficients, regress("y ~ a * g", data[::-1], TREE).coefficients)


def test_spellings_of_a_name_are_one_species_unless_the_tree_has_both():
    tree = Tree(TREE.parent, TREE.length, ["T2", *TREE.names[1:]])
    data = pd.concat([DATA.rename({"t1": "T2"}), DATA[5:9].rename(str.upper).assign(y=0.5)])
    fit = regress("y ~ a", data, tree, individuals=True)
    assert (fit.n_species, fit.n_rows) == (60, 64)


def test_a_blank_name_is_no_species_even_without_a_tree():
    fit = regress("y ~ a", DATA.assign(species=["", " ", *TREE.names[2:]]), None, species="species")
    assert fit.dropped.reason.tolist() == ["no species"] * 2


def test_a_notebook_shows_users_text_as_text():
    data = DATA.rename(columns={"a": "<i>a"}, index={"t1": "<i>t"}).replace({"g": {"u": "<i>u", "v": "<i>v"}})
    page = regress("y ~ `<i>a` * g", data.replace({"h": {"dry": "<i>"}}), TREE)._repr_html_()
    assert "<i>" not in page
    assert all(f"&lt;i&gt;{letter}" in page for letter in "atuv")


def test_regress_does_not_import_scikit_learn():
    code = (
        "import sys, phylolearn as pl; tree = pl.simulate_tree(30); data = pl.simulate_traits(tree, 2);"
        "print(pl.regress('x1 ~ x2', data, tree), pl.select('x1 ~ x2', data, tree));"
        "assert not {'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
