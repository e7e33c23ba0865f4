"""The number of the study's species at each site."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from phylolearn.geo.sphere import SiteIndex
from phylolearn.plots import style
from phylolearn.plots.labels import Labels

PIXELS = 900


def draw(labels: Labels, richness: pd.DataFrame) -> Figure:
    """Each pixel shows its nearest site, if one is near: that fills a grid in any projection."""
    longitude, latitude = richness["longitude"].to_numpy(), richness["latitude"].to_numpy()
    index = SiteIndex(longitude, latitude)
    radius = max(0.75 * min(index.spacing, 3), max(np.ptp(longitude), np.ptp(latitude), 0.1) / 600)
    west, east = max(longitude.min() - 2 * radius, -180), min(longitude.max() + 2 * radius, 180)
    south, north = max(latitude.min() - 2 * radius, -90), min(latitude.max() + 2 * radius, 90)
    step = max(east - west, north - south) / PIXELS
    x, y = np.meshgrid(np.arange(west, east, step) + step / 2, np.arange(south, north, step) + step / 2)
    nearest = index.nearest(x.ravel(), y.ravel(), radius).reshape(x.shape)
    counts = np.where(nearest < 0, np.nan, richness["n_species"].to_numpy()[nearest])

    shape = (north - south) / (east - west)
    figure = Figure(figsize=(style.WIDTH, float(np.clip(5.9 * shape + 0.9, 2.5, 6.5))))
    axes = figure.subplots()
    colours = style.mpl.colormaps["viridis"].with_extremes(under=style.PALE)
    extent = (west, west + step * x.shape[1], south, south + step * x.shape[0])
    image = axes.imshow(counts, colours, vmin=0.5, origin="lower", extent=extent, interpolation="nearest")
    axes.set(xlabel="Longitude (°)", ylabel="Latitude (°)")
    figure.colorbar(image, axes.inset_axes((1.02, 0, 0.02, 1)), label="Species", ticks=MaxNLocator(integer=True))
    if (richness["n_species"] == 0).any():
        style.legend(figure, [Patch(color=style.PALE, label="Sites without a species of the study")])
    return figure
