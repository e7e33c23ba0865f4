"""Figure 6.1: the whole tree, radially, with orders marked and the study's species picked out."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Wedge

from phylolearn.arrays import Floats, Ints
from phylolearn.plots import style
from phylolearn.plots.labels import Labels
from phylolearn.plots.tree_layout import node_rows, runs, spread
from phylolearn.tree.tree import Tree

SWEEP = np.radians(352)  # the gap holds the time axis
START = np.radians(4)


def draw(labels: Labels, supertree: Tree, tips: pd.DataFrame, species: pd.DataFrame) -> Figure:
    tree, n = supertree, len(supertree)
    figure = Figure(figsize=(style.WIDTH, style.WIDTH + 0.3))
    axes = figure.subplots()
    angle, radius = START + SWEEP * (node_rows(tree) + 0.5) / n, tree.depth / tree.height
    first, beyond = tree.tip_ranges()
    chosen = np.sort(tree.find(species["tip"]))
    on_path = np.searchsorted(chosen, beyond) > np.searchsorted(chosen, first)
    width = float(np.clip(14 / n**0.5, 0.15, 0.9))
    for nodes, colour in ((~on_path, "#777777"), (on_path, style.RED)):
        branches = _branches(tree, np.flatnonzero(nodes[1:]) + 1, angle, radius)
        axes.plot(*branches, color=colour, linewidth=width, rasterized=n > 10_000)

    ranks = [rank for rank in ("order", "family") if rank in tips]
    rank = next((rank for rank in ranks if tips[rank].nunique() > 1), None)
    if rank:
        _mark(axes, tips[rank])
    ticks = [tick for tick in axes.xaxis.get_major_locator().tick_values(0, tree.height) if 0 <= tick < tree.height]
    axes.plot([0, 1], [0, 0], color=style.DARK, linewidth=0.4)
    for tick in ticks[::2]:
        axes.plot([1 - tick / tree.height] * 2, [-0.008, 0], color=style.DARK, linewidth=0.4)
        if tick < 0.75 * tree.height:
            axes.text(1 - tick / tree.height, -0.012, f"{tick:g}", fontsize=5, ha="center", va="top")
    axes.text(1, 0.008, f"{labels.time_unit} before present", fontsize=5, ha="right", va="bottom")
    reach = 1.46 if rank else 1.05
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.axis("off")
    entries = ((style.RED, f"In the study ({len(chosen):,} species)"), ("#777777", f"Other tips ({n - len(chosen):,})"))
    style.legend(figure, [Line2D([], [], color=colour, label=text) for colour, text in entries])
    return figure


def _branches(tree: Tree, nodes: Ints, angle: Floats, radius: Floats) -> tuple[Floats, Floats]:
    """For each node an arc at its parent's radius, a line outwards, and a break."""
    above = tree.parent[nodes]
    steps = np.ceil(np.abs(angle[nodes] - angle[above]) / 0.02).astype(int)
    owner = np.repeat(np.arange(len(nodes)), steps + 3)
    step = np.arange(len(owner)) - ((steps + 3).cumsum() - steps - 3)[owner]
    along = np.minimum(step / np.maximum(steps, 1)[owner], 1)
    theta = angle[above][owner] + along * (angle[nodes] - angle[above])[owner]
    r = np.select(
        [step <= steps[owner], step == steps[owner] + 1], [radius[above][owner], radius[nodes][owner]], np.nan
    )
    return r * np.cos(theta), r * np.sin(theta)


def _mark(axes: Axes, taxa: pd.Series) -> None:
    spans, named = runs(taxa, 45)
    per_tip = SWEEP / len(taxa)
    for number, (first, last) in enumerate(zip(spans["first"], spans["last"], strict=True)):
        ends = np.degrees(START + per_tip * np.array([first, last + 1]))
        axes.add_patch(Wedge((0, 0), 1.04, *ends, width=0.025, color=(style.BLUE, style.SKY)[number % 2], linewidth=0))
    wanted = START + per_tip * (named["middle"].to_numpy() + 0.5)
    for name, at, to in zip(named["name"], wanted, spread(wanted, 0.042, START, START + SWEEP), strict=True):
        theta, r = np.array([at, at, to]), np.array([1.04, 1.055, 1.11])
        axes.plot(r * np.cos(theta), r * np.sin(theta), color=style.GREY, linewidth=0.4)
        left = np.cos(to) < 0
        turn = {"rotation": np.degrees(to) + 180 * left, "rotation_mode": "anchor", "ha": "right" if left else "left"}
        axes.text(1.12 * np.cos(to), 1.12 * np.sin(to), name[:18], fontsize=6.5, va="center", **turn)
