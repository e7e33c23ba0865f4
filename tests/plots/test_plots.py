"""Figures of studies that are wider or larger than the built-in ones."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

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
