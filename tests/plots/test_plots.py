"""Figures of studies that are wider or larger than the built-in ones."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from phylolearn import regress, simulate_traits, simulate_tree
from phylolearn.plots import lasso_paths, som_codes
from phylolearn.plots.labels import Labels
from phylolearn.plots.tree_layout import runs

TERMS = [f"x{number}" for number in range(60)]


def paths():
    rows = [
        ("y", form, alpha, term, max(number + 1 - alpha, 0))
        for form, (number, term), alpha in product(("ordinary", "phylogenetic"), enumerate(TERMS), range(60, -1, -1))
    ]
    return pd.DataFrame(rows, columns=["target", "form", "alpha", "term", "estimate"])


def codes():
    rows = [(unit, unit % 3, unit // 3, 1, term, unit) for term, unit in product(TERMS, range(9))]
    return pd.DataFrame(rows, columns=["unit", "x", "y", "n_species", "term", "value"])


@pytest.mark.parametrize(
    ("plot", "table", "named"), [(lasso_paths, paths, TERMS[-16:]), (som_codes, codes, TERMS[:16])]
)
def test_a_legend_of_many_terms_stays_clear_of_the_panels(plot, table, named):
    figure = plot.draw(Labels(), table())
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert [text.get_text() for text in legend.texts] == named
    assert not any(legend.get_window_extent().overlaps(axes.get_window_extent()) for axes in figure.axes)


def test_labels_of_equal_families_spread_over_the_tree():
    _, named = runs(pd.Series(np.arange(4000) // 10), 55)
    assert len(named) == 55
    assert np.diff([0, *named["middle"], 4000]).max() < 200


def test_a_fit_s_figure_has_its_lines_and_names_its_outlier():
    tree = simulate_tree(80)
    data = simulate_traits(tree, 2, "lambda", 0.5).assign(diet=["fruit", "grass"] * 40)
    data["y"] = data.x1 + data.x2 / 4 + 3 * (data.index == "t7")
    fit = regress("y ~ x1 * diet", data, tree)
    lines, means = fit.plot().axes
    assert "t7" in [text.get_text() for text in lines.texts]
    assert [tick.get_text() for tick in means.get_xticklabels()] == ["fruit", "grass"]
    fitted = [line for line in lines.lines if line.get_linestyle() == "-"]
    assert len(fitted) == len([line for line in lines.lines if line.get_linestyle() == "--"]) == 2
    x, y = fitted[1].get_data()
    assert np.allclose(y, fit.predict({"x1": np.asarray(x), "diet": "grass"}).prediction)
