"""The data of a regression with its fitted lines, or with each category's mean."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import Locator, LogLocator, MaxNLocator

from phylolearn.plots import style
from phylolearn.plots.labels import Labels
from phylolearn.plots.tree_layout import spread

OUTLIER, MOST_NAMED = 3.0, 6


def draw(labels: Labels, points: pd.DataFrame, lines: pd.DataFrame) -> Figure:
    groups = points.groupby("predictor", sort=False)
    figure, panels = style.panels(
        len(groups), 3.4 if len(groups) == 1 else 2.7, 3 if len(groups) > 4 else 2, sharey=True
    )
    series = list(dict.fromkeys(zip(lines["by"], lines["group"], strict=True)))
    colours = [pair for pair in series if pair[0]]
    handles = [
        style.dot(f"{labels(by)}: {group}"[:40], **style.look(colours.index((by, group)))) for by, group in colours
    ]
    for axes, (predictor, own) in zip(panels, groups, strict=True):
        curves = lines[lines["predictor"] == predictor]
        looks = {
            group: style.look(colours.index((by, group))) if by else {"color": style.DARK, "marker": "o"}
            for by, group in dict.fromkeys(zip(curves["by"], curves["group"], strict=True))
        }
        x = (_means if own["is_category"].iloc[0] else _lines)(axes, own, curves, looks)
        if own["error"].any():
            axes.vlines(x, own["y"] - own["error"], own["y"] + own["error"], style.DARK, linewidth=0.3, alpha=0.5)
        _name_outliers(axes, own.assign(x=x))
        axes.set_xlabel(style.wrap(labels(str(predictor))))
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(style.wrap(labels(own["response"].iloc[0])))
    if base := points["base"].iloc[0]:
        _natural_units(panels[0], base)
    handles.append(Line2D([], [], color=style.DARK, label="Fit, with 95% interval"))
    if (lines["form"] == "ordinary").any():
        handles.append(Line2D([], [], color=style.DARK, linestyle="--", linewidth=0.8, label="Ordinary regression"))
    style.legend(figure, handles, columns=3)
    return figure


def _natural_units(axes: Axes, base: float) -> None:
    """Label an axis of logarithms with the values themselves."""
    low, high = axes.get_ylim()
    ticks = _log_ticks(base**low, base**high).tick_values(base**low, base**high)
    ticks = ticks[(ticks >= base**low) & (ticks <= base**high)]
    axes.set_yticks(np.log(ticks) / np.log(base), [f"{tick:g}" for tick in ticks])


def _log_ticks(low: float, high: float) -> Locator:
    decades = np.log10(high / low)
    if decades < 0.9:
        return MaxNLocator(5, steps=[1, 2, 5, 10])
    return LogLocator(subs=[1] if decades > 2.5 else [1, 2, 5], numticks=12)


def _lines(axes: Axes, points: pd.DataFrame, curves: pd.DataFrame, looks: dict[str, dict]) -> pd.Series:
    for group, look in looks.items():
        own = points[points["group"] == group]
        axes.plot(own["x"], own["y"], **look, **style.cloud(len(points)))
        for form, line in curves[curves["group"] == group].groupby("form"):
            if form == "fit":
                axes.fill_between(line["x"], line["lower"], line["upper"], color=look["color"], alpha=0.13, linewidth=0)
            dashes: dict[str, Any] = {"linestyle": "--", "linewidth": 0.8} if form == "ordinary" else {"linewidth": 1.4}
            axes.plot(line["x"], line["estimate"], color=look["color"], **dashes)
    if points["logarithmic"].iloc[0]:
        style.logarithmic(axes)
        axes.xaxis.set_major_locator(_log_ticks(points["x"].min(), points["x"].max()))
    return points["x"]


def _means(axes: Axes, points: pd.DataFrame, curves: pd.DataFrame, looks: dict[str, dict]) -> pd.Series:
    levels, groups = list(curves["level"].unique()), list(looks)
    if all(level.isdecimal() for level in levels):
        levels.sort(key=int)

    def place(rows: pd.DataFrame) -> pd.Series:
        return rows["level"].map(levels.index) + rows["group"].map(
            lambda name: style.dodge(groups.index(name), len(groups))
        )

    width = 0.3 / len(groups)
    x = place(points) - width * (0.2 + points["y"].rank(method="first") * 0.618034 % 1)  # spread evenly, not by chance
    faint: dict[str, Any] = style.cloud(len(points)) | {"alpha": 0.45}
    for group, look in looks.items():
        own = points["group"] == group
        axes.plot(x[own], points["y"][own], **look, **faint)
        for form, rows in curves[curves["group"] == group].groupby("form"):
            at = place(rows) + width * (0.3 if form == "fit" else 0.8)
            dashes: dict[str, Any] = (
                {"linestyles": "--", "linewidth": 0.8} if form == "ordinary" else {"linewidth": 1.4}
            )
            axes.vlines(at, rows["lower"], rows["upper"], color=look["color"], **dashes)
            face = look["color"] if form == "fit" else "white"
            axes.plot(at, rows["estimate"], linestyle="", markersize=5, markerfacecolor=face, **look)
    slanted: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if sum(map(len, levels)) > 36 else {}
    )
    axes.set_xticks(range(len(levels)), [level[:24] for level in levels], **slanted)
    axes.set_xlim(-0.6, len(levels) - 0.4)
    return x


def _name_outliers(axes: Axes, points: pd.DataFrame) -> None:
    far = points[points["residual"].abs() > OUTLIER].drop_duplicates("species")
    far = far.loc[far["residual"].abs().nlargest(MOST_NAMED).index].sort_values("y")
    low, high = axes.get_ylim()
    heights = spread(far["y"].to_numpy(), 0.05 * (high - low), low, high)
    for name, x, y, height in zip(far["species"], far["x"], far["y"], heights, strict=True):
        on_right = axes.transLimits.transform(axes.transScale.transform((x, y)))[0] > 0.5
        axes.plot(x, y, "o", markersize=6, markerfacecolor="none", color=style.DARK, markeredgewidth=0.5)
        side: dict[str, Any] = {
            "ha": "right" if on_right else "left",
            "va": "center",
            "style": "italic",
            "fontsize": 5.5,
            "bbox": {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
        }
        axes.annotate(name[:30], (x, height), (-5 if on_right else 5, 0), textcoords="offset points", **side)
