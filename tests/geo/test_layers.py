"""Climate layers: their formats, names, units and fill values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from rasterio.transform import Affine
from scipy.io import netcdf_file
from toy_world import EXPECTED, GRID, MERCATOR, RANGES, WARMTH, raster

from phylolearn import InputError
from phylolearn.geo import rasters
from phylolearn.geo.variables import variable_name


@pytest.mark.parametrize(
    ("climate", "cells", "options"),
    [
        ("bio1.tif", WARMTH, MERCATOR),
        ("bio1.tif", WARMTH, {"grid": GRID @ Affine.translation(360, 0)}),
        ("bio1.tif", WARMTH[::-1], {"grid": Affine(1, 0, 10, 0, 1, 50)}),
        ("bio1.asc", WARMTH, {"driver": "AAIGrid", "crs": None}),
        ("bio1.tif", np.where(WARMTH < 0, -3.4e38, WARMTH).astype("float32"), {"nodata": None}),
        ("bio1.tif", np.where(WARMTH < 0, -9999, 2 * WARMTH + 20).astype("int16"), {"scales": [0.5], "offsets": [-10]}),
        ("{path: bio1.tif, offset: {BIO1: -273}}", np.where(WARMTH < 0, -9999, WARMTH + 273), {}),
        (
            "{path: bio1.bil, temperature_scale: 0.1}",
            np.maximum(10 * WARMTH, -9999).astype("int16"),
            {"driver": "EHdr"},
        ),
        ("stack.tif", np.array([WARMTH, WARMTH]), {"descriptions": ["bio_10", "bio_1"]}),
        ("{path: stack.tif, name: [bio10, bio1]}", np.array([WARMTH, WARMTH]), {}),
        ("bio1.tif", np.where(WARMTH < 0, -32768, WARMTH), {"nodata": np.nan}),
        ("bio1.tif", np.where(WARMTH < 0, 1e20, WARMTH), {"nodata": -1}),
    ],
)
def test_any_raster_read_by_window(extract, tmp_path, monkeypatch, climate, cells, options):
    monkeypatch.setattr(rasters, "CELLS_AT_ONCE", 4)
    name = climate.removeprefix("{path: ").split(",")[0]
    raster(tmp_path / name, cells, **options)
    assert_allclose(extract(RANGES, climate)[0].iloc[:, :5], EXPECTED, atol=1e-9)


@pytest.mark.parametrize("cells", [np.full((4, 4), 25, dtype="int16"), np.full((4, 4), 290.5), np.full((4, 4), 72.5)])
def test_temperatures_in_other_units_do_not_pass(extract, tmp_path, cells):
    raster(tmp_path / "bio1.tif", cells)
    with pytest.raises(InputError, match="temperature_scale: 0.1"):
        extract(RANGES, "bio1.tif")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *[
            ("wc2.1_10m_bio_1", "bio1"),
            ("wc2.1_2.5m_bio_12", "bio12"),
            ("wc2.1_30s_bio_10", "bio10"),
            ("BIO01", "bio1"),
        ],
        *[("wc2.0_bio_10m_01", "bio1"), ("wc2.0_bio_5m_12", "bio12"), ("wc2.0_bio_2.5m_03", "bio3")],
        *[("wc2.0_bio_30s_07", "bio7"), ("CHELSA_bio10_1", "bio1"), ("CHELSA_bio10_12", "bio12"), ("bio1_16", "bio1")],
        *[
            ("CHELSA_bio10_1981-2010_V.2.1", "bio10"),
            ("bio_12_5m", "bio12"),
            ("wc2_12", "bio12"),
            ("biomass", "biomass"),
        ],
        *[("wc2.1_10m_bioc_MIROC6_ssp245_2041-2060_4", "bio4"), ("bio1_minus_bio5", "bio1_minus_bio5")],
    ],
)
def test_names_of_layers(text, name):
    assert variable_name(text, 19) == name


def test_a_doubtful_name_or_scale_is_asked_about(extract, tmp_path):
    for name in ("bio10_1", "heat", "tmin1_16"):
        raster(tmp_path / f"{name}.tif", np.maximum(10 * WARMTH, -9999))
    with pytest.raises(InputError, match="may be bio10 or another"):
        extract(RANGES, "bio10_1.tif")
    with pytest.raises(InputError, match="no name .heat. is known as a temperature"):
        extract(RANGES, "{path: heat.tif, temperature_scale: 0.1}")
    assert_allclose(extract(RANGES, "{path: tmin1_16.tif, temperature_scale: 0.1}")[0], EXPECTED)


def test_netcdf_with_two_variables_and_bounds(extract, tmp_path):
    with netcdf_file(tmp_path / "c.nc", "w") as file:
        file.createDimension("bnds", 2)
        for axis, start, unit in (("lat", 50.5, "degrees_north"), ("lon", 10.5, "degrees_east")):
            file.createDimension(axis, 4)
            centres = file.createVariable(axis, "d", [axis])
            centres[:], centres.units, centres.bounds = start + np.arange(4), unit, f"{axis}_bnds"
            file.createVariable(f"{axis}_bnds", "d", [axis, "bnds"])[:] = centres[:][:, None] + [-0.5, 0.5]
        for name, factor in (("bio1", 1), ("bio12", 100)):
            file.createVariable(name, "d", ["lat", "lon"])[:] = np.maximum(factor * WARMTH[::-1], -9999)
    climate = extract(RANGES, "c.nc")[0]
    assert_allclose(climate.iloc[:, :5], EXPECTED)
    assert_allclose(climate.bio12_mean, [350, 1550])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("fill", [9999, -9999.9, -999999, -999.99, -99, -99.9])
@pytest.mark.parametrize("name", ["bio12", "bio15", "soil"])
def test_fill_values_are_masked_and_counted(extract, tmp_path, name, fill, dtype):
    raster(tmp_path / f"{name}.tif", np.where(WARMTH < 0, fill, WARMTH).astype(dtype), nodata=None)
    climate, counts, _ = extract(RANGES, f"{name}.tif")
    assert_allclose(climate, EXPECTED)
    assert counts.filter(like="Fill").item() == 1


@pytest.mark.parametrize(("name", "value"), [("bio12", 9999), ("height", -99)])
def test_a_value_like_its_neighbours_is_no_fill(extract, tmp_path, name, value):
    raster(tmp_path / f"{name}.tif", np.where(WARMTH < 0, value, value + WARMTH))
    assert extract(RANGES, f"{name}.tif")[0][f"{name}_mean"]["Eus fus"] == value


def test_a_sea_of_9999_is_a_fill_beside_a_wet_coast(extract, tmp_path):
    cells = np.full((20, 20), 9999.0)
    cells[:4, :4] = np.where(WARMTH < 0, 9999, 9000 + WARMTH)
    raster(tmp_path / "bio12.tif", cells)
    assert extract(RANGES, "bio12.tif")[0].bio12_mean.tolist() == [9003.5, 9015.5]


def test_negative_seasonality_stops(extract, tmp_path):
    raster(tmp_path / "bio15.tif", np.where(WARMTH < 0, -5, WARMTH))
    with pytest.raises(InputError, match="reaches -5, but cannot be negative"):
        extract(RANGES, "bio15.tif")


@pytest.mark.parametrize("stem", ["bio_2_5m_1", "bio_1deg_12", "bio10m01", "bio_10minutes_1", "bio5m_01", "bio_2.5_1"])
def test_a_name_with_two_numbers_is_asked_about(extract, tmp_path, stem):
    raster(tmp_path / f"{stem}.tif", WARMTH)
    with pytest.raises(InputError, match=r"may be bio\d+ or bio\d+"):
        extract(RANGES, f"{stem}.tif")
    assert_allclose(extract(RANGES, f"{{path: {stem}.tif, name: bio1}}")[0], EXPECTED)


@pytest.mark.parametrize("stem", ["wc2.0_bio_10m_01", "bio1_16", "CHELSA_bio1_1981-2010_V.2.1", "bio_1_5m", "bio1_v2"])
def test_a_usual_name_is_not_asked_about(extract, tmp_path, stem):
    raster(tmp_path / f"{stem}.tif", WARMTH)
    assert extract(RANGES, f"{stem}.tif")[0].bio1_mean.tolist() == [3.5, 15.5]


@pytest.mark.parametrize(
    ("name", "unit"),
    [("bio1", "degF"), ("bio1", "°F"), *[("bio12", unit) for unit in ("m", "inches", "kg m-2 s-1", "mm/day")]],
)
def test_another_declared_unit_needs_a_scale(extract, tmp_path, name, unit):
    raster(tmp_path / f"{name}.tif", WARMTH, units=[unit])
    with pytest.raises(InputError, match=f"its unit is '{unit}'"):
        extract(RANGES, f"{name}.tif")
    assert extract(RANGES, f"{{path: {name}.tif, scale: 2}}")[0][f"{name}_mean"].tolist() == [7, 31]


@pytest.mark.parametrize(
    ("name", "unit"),
    [("bio1", "degC"), ("bio7", "K"), ("bio12", "mm"), ("bio12", "kg m-2 year-1"), ("prec", "mm/day"), ("height", "m")],
)
def test_the_usual_units_pass(extract, tmp_path, name, unit):
    raster(tmp_path / f"{name}.tif", WARMTH, units=[unit])
    assert_allclose(extract(RANGES, f"{name}.tif")[0], EXPECTED)
