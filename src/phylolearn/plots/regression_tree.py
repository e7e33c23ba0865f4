"""The phylogenetic regression tree of each target."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phylolearn.plots import style
from phylolearn.plots.labels import Labels, number


def draw(labels: Labels, regression_trees: pd.DataFrame) -> Figure:
    figure, panels = style.panels(regression_trees["target"].nunique(), 2.3, columns=1)
    figure.set_figwidth(style.WIDTH)
    for axes, (target, rows) in zip(panels, regression_trees.groupby("target", sort=False), strict=True):
        leaves: list[int] = []
        _branch(axes, labels, rows.set_index("node"), 0, 0, leaves)
        axes.set(xlim=(-0.02, 3.75), ylim=(len(leaves) - 0.5, -0.9))
        axes.set_title(labels(str(target)), loc="left")
        axes.axis("off")
    return figure


def _branch(axes: Axes, labels: Labels, nodes: pd.DataFrame, node: int, depth: int, leaves: list[int]) -> float:
    """Draw a node and all below it, and return its row."""
    here = nodes.loc[node]
    if pd.isna(here["left"]):
        row = len(leaves)
        leaves.append(node)
        axes.plot([depth, 3], [row, row], color=style.GREY, linewidth=0.8)
        axes.plot(3, row, **style.look(0))
        axes.text(3.05, row, f"{number(here['value'])}  ({here['n_species']} species)", va="center", fontsize=7)
        return row
    rows = [_branch(axes, labels, nodes, int(here[side]), depth + 1, leaves) for side in ("left", "right")]
    axes.plot([depth + 1, depth, depth, depth + 1], np.repeat(rows, 2), color=style.GREY, linewidth=0.8)
    for at, sign in zip(rows, "≤>", strict=True):
        text = f"{labels(here['feature'])[:30]} {sign} {here['threshold']:.4g}"
        if level := labels.parts(here["feature"], "level"):
            text = f"{labels(level[0])}: {'not ' if sign == '≤' else ''}{level[1]}"[:38]
        axes.annotate(text, (depth, at), (3, 1.5), textcoords="offset points", va="bottom", fontsize=6)
    return sum(rows) / 2
