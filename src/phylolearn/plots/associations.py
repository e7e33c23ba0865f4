"""Which associations survive phylogenetic correction."""

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from phylolearn.analyses.discoveries import OUTCOMES, found_by_model, outcomes
from phylolearn.plots import style
from phylolearn.plots.labels import STATISTICS, Labels, method

COLOURS = ("#F4F4F4", style.ORANGE, style.SKY, style.BLUE, style.DARK)


def draw(labels: Labels, associations: pd.DataFrame) -> Figure:
    found = outcomes(associations)
    outcome, sign = found["outcome"].cat.codes, found["sign"]
    terms, layout = list(associations["term"].unique()), _layout(list(associations["target"].unique()))
    rows = list(next(iter(layout.values())))

    figure = Figure(figsize=(style.WIDTH, 3.4 + 0.19 * len(rows)))
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=[1.9 + 0.19 * len(rows), 1.5]).flat
    panels = top.subplots(1, len(layout), sharey=True, squeeze=False)[0]
    size = float(np.clip(300 / (len(terms) * len(layout)), 3, 6.5))
    for axes, (title, targets) in zip(panels, layout.items(), strict=True):
        cells, signs = (
            part.unstack().reindex(index=list(targets.values()), columns=terms).to_numpy(float)
            for part in (outcome, sign)
        )
        edges = (np.arange(len(terms) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5)
        axes.pcolormesh(
            *edges, cells, cmap=ListedColormap(COLOURS), vmin=-0.5, vmax=4.5, edgecolors="white", linewidth=0.4
        )
        for row, column in np.argwhere(cells > 0):
            colour = "white" if cells[row, column] >= 3 else style.DARK
            axes.text(
                column,
                row,
                "+" if signs[row, column] > 0 else "−",
                ha="center",
                va="center",
                fontsize=size,
                color=colour,
            )
        axes.set_xticks(range(len(terms)), [labels(term)[:36] for term in terms], rotation=90, fontsize=size)
        axes.set_yticks(range(len(rows)), [labels(name)[:44] for name in rows], fontsize=6.5)
        axes.set(title=title, ylim=(len(rows) - 0.5, -0.5), aspect=0.8 if len(terms) * len(layout) < 16 else "auto")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    style.legend(
        figure,
        [Patch(color=colour, label=name.capitalize()) for name, colour in zip(OUTCOMES, COLOURS, strict=True)],
        columns=5,
    )

    axes, counts = bottom.subplots(), found_by_model(associations)
    colours = [style.ORANGE if name == "ordinary" else style.BLUE for name in counts.index]
    axes.bar_label(axes.bar([method(name) for name in counts.index], counts, 0.6, color=colours))
    axes.set(
        ylabel=f"Slopes found\n(of {len(outcome)})", xlabel="Model of evolution", ylim=(0, 1.2 * max(counts.max(), 1))
    )
    axes.locator_params(axis="y", integer=True)
    return figure


def _layout(targets: list[str]) -> dict[str, dict[str, str]]:
    """For each panel, its rows' responses. A screen of climate statistics gets a panel for each statistic."""
    climate = [name.rpartition("_") for name in targets if name.rpartition("_")[2] in STATISTICS]
    if len({statistic for _, _, statistic in climate}) < len(STATISTICS):
        return {"": {name: name for name in targets}}
    variables = sorted({name for name, _, _ in climate}, key=lambda name: (name.rstrip("0123456789"), len(name), name))
    others = [name for name in targets if name.rpartition("_")[2] not in STATISTICS]
    return {
        title[0].upper() + title[1:]: {name: f"{name}_{statistic}" for name in variables}
        | {name: name if statistic == "mean" else f"{name} {statistic}" for name in others}
        for statistic, title in STATISTICS.items()
    }
