"""A world of 4 by 4 degrees: its climate, its species and their statistics."""

import numpy as np
import rasterio
from rasterio.transform import Affine

GRID = Affine(1, 0, 10, 0, -1, 54)
WARMTH = np.arange(16.0).reshape(4, 4) + 0.5
WARMTH[0, 1] = -9999
CELLS = {"Aus bus": [0, 1, 2, 7], "Cus dus": [15], "Eus fus": [1]}
EXPECTED = [[3, 3.5, 0.5, 7.5, np.std([0.5, 2.5, 7.5], ddof=1)], [1, 15.5, 15.5, 15.5, 0]]
PLACES = [(10.5 + cell % 4, 53.5 - cell // 4) for cell in range(16)]
MERCATOR = {"crs": "EPSG:3857", "grid": Affine(111_319.49, 0, 1_113_194.9, 0, -180_000, 7_170_156)}
RANGES = "occurrences: {ranges: ranges}\nsites: sites.csv"
POINTS = "occurrences: {points: gbif.csv}"


def raster(path, cells, crs="EPSG:4326", grid=GRID, nodata=-9999, driver="GTiff", **attributes):
    bands = cells.reshape(-1, *cells.shape[-2:])
    with rasterio.open(path, "w", driver, *bands.shape[::-1], crs, grid, cells.dtype, nodata) as file:
        file.write(bands)
        for name, value in attributes.items():
            setattr(file, name, value)
