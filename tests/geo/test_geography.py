"""Each form of occurrences, sites and climate, on a toy world of 4 by 4 degrees."""

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose
from rasterio.transform import Affine

from phylolearn import InputError
from phylolearn.geo import rasters
from phylolearn.geo.climate import species_climate
from phylolearn.geo.richness import richness
from phylolearn.geo.sites import Grid
from phylolearn.study.synonyms import filed_names
from running import load

GRID = Affine(1, 0, 10, 0, -1, 54)
WARMTH = np.arange(16.0).reshape(4, 4) + 0.5
WARMTH[0, 1] = -9999
CELLS = {"Aus bus": [0, 1, 2, 7], "Cus dus": [15], "Eus fus": [1]}
EXPECTED = [[3, 3.5, 0.5, 7.5, np.std([0.5, 2.5, 7.5], ddof=1)], [1, 15.5, 15.5, 15.5, 0], [0, *[np.nan] * 4]]
PLACES = [(10.5 + cell % 4, 53.5 - cell // 4) for cell in range(16)]
MERCATOR = {"crs": "EPSG:3857", "grid": Affine(111_319.49, 0, 1_113_194.9, 0, -180_000, 7_170_156)}


def raster(path, cells, crs="EPSG:4326", grid=GRID, nodata=-9999, driver="GTiff", **attributes):
    bands = cells.reshape(-1, *cells.shape[-2:])
    with rasterio.open(path, "w", driver, *bands.shape[::-1], crs, grid, cells.dtype, nodata) as file:
        file.write(bands)
        for name, value in attributes.items():
            setattr(file, name, value)


@pytest.fixture
def extract(tmp_path, write):
    raster(tmp_path / "wc_bio_01.tif", WARMTH)
    (tmp_path / "ranges").mkdir()
    for name, cells in CELLS.items():
        present = np.isin(np.arange(16), cells).reshape(4, 4).astype("int16")
        raster(tmp_path / "ranges" / f"{name.replace(' ', '_').lower()}.tif", present, **MERCATOR)
    sites = [f"{100000 + cell},{x},{y}\n" for cell, (x, y) in enumerate(PLACES)]
    write("sites.csv", "site,lon,lat\n" + "".join(sites) + "99,,\n")
    write("north.csv", "SITE,Aus_bus,Eus fus,notes\n1e+05,1,0,a\n100001,1,1,b\n100002,3,,c\n99,1,1,d\n")
    write("south.csv", "SITE;aus bus;Cus dus\n100002;x;\n100007;x;\n100015;;x\n")
    records = [(name, *PLACES[cell], "PRESENT") for name, cells in CELLS.items() for cell in cells]
    records += [("Aus bus", 10.6, 53.4, ""), ("Cus dus", 11.5, 51.5, "ABSENT"), ("Cus dus", "", "", "PRESENT")]
    header = "gbifID\tscientificName\tspecies\tdecimalLatitude\tdecimalLongitude\toccurrenceStatus\n"
    write("gbif.csv", header + "".join(f'1\t{n} "L.\t{n}\t{y}\t{x}\t{status}\n' for n, x, y, status in records))
    write("t.csv", "species,x,y\na,1,2\n")

    def run(keys, climate="wc_bio_01.tif"):
        study = load(write("study.yaml", f"tree: t.csv\ntraits: t.csv\ntargets: y\nclimate: {climate}\n{keys}"))
        return species_climate(study, [*CELLS, "Gus hus"], tmp_path / "presence")

    return run


RANGES = "occurrences: {ranges: ranges}\nsites: sites.csv"
POINTS = "occurrences: {points: gbif.csv}"


@pytest.mark.parametrize(
    "keys",
    [
        RANGES,
        "occurrences: {matrices: [north.csv, south.csv]}\nsites: sites.csv",
        POINTS,
        POINTS + "\nsites: sites.csv",
    ],
)
def test_every_form_gives_the_same_statistics(extract, tmp_path, keys):
    climate, counts = extract(keys)
    assert list(climate) == ["n_sites", "bio1_mean", "bio1_min", "bio1_max", "bio1_sd", "nearest_name"]
    assert_allclose(climate.iloc[:3, :5], EXPECTED)
    counts = counts.set_index("item")["count"]
    assert counts["Sites without climate"] == 1
    assert counts.get("Sites without coordinates", 0) == ("sites" in keys)
    assert richness(tmp_path / "presence", [True, False, True]).n_species.sum() == 3


def test_a_grid_has_cells_of_equal_area(extract):
    assert_allclose(extract(POINTS + "\nsites: {spacing_km: 2}")[0].bio1_min[:2], [0.5, 15.5])
    n_sites = extract("occurrences: {ranges: ranges}\nsites: {spacing_km: 2}")[0].n_sites["Cus dus"]
    assert n_sites * 4 == pytest.approx(111.2 * np.cos(np.radians(50.5)) * 180 * np.cos(np.radians(50.5)), rel=0.05)
    grid = Grid(100)
    assert grid.rows * grid.columns == pytest.approx(510.07e6 / 100**2, rel=0.01)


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
    ],
)
def test_any_raster_read_by_window(extract, tmp_path, monkeypatch, climate, cells, options):
    monkeypatch.setattr(rasters, "CELLS_AT_ONCE", 4)
    name = climate.removeprefix("{path: ").split(",")[0]
    raster(tmp_path / name, cells, **options)
    assert_allclose(extract(RANGES, climate)[0].iloc[:3, :5], EXPECTED, atol=1e-9)


@pytest.mark.parametrize("cells", [np.full((4, 4), 25, dtype="int16"), np.full((4, 4), 290.5)])
def test_temperatures_in_other_units_do_not_pass(extract, tmp_path, cells):
    raster(tmp_path / "bio1.tif", cells)
    with pytest.raises(InputError, match="temperature_scale: 0.1"):
        extract(RANGES, "bio1.tif")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,53.5,10.5\nb,50.5,13.5", "0% of the places have climate, but 100% .* swapped"),
        ("a,53.5,10.5\nb,50.5,130", "line 3: the latitude .* swapped"),
        ("a,500000,45", "line 2: the longitude .* decimal degrees"),
        ("a,-100,45", "No site has a value of bio1"),
    ],
)
def test_bad_coordinates_stop(extract, write, rows, message):
    write("gbif.csv", "species,longitude,latitude\n" + rows)
    with pytest.raises(InputError, match=message):
        extract(POINTS)


def test_right_coordinates_can_be_vouched_for_and_stray_names_are_counted(extract, write):
    write("gbif.csv", "species,longitude,latitude\nAus.bus,10.5,53.5\n" + "Cus duss,53.5,10.5\n" * 9)
    climate, counts = extract("occurrences: {points: {path: gbif.csv, check_swap: false}}")
    assert (climate.bio1_mean["Aus bus"], climate.nearest_name["Cus dus"]) == (0.5, "Cus duss")
    assert counts.set_index("item")["count"].filter(like="Names").item() == 1


def test_a_range_of_probabilities_and_a_huge_grid_are_refused(extract, tmp_path):
    raster(tmp_path / "ranges" / "Gus_hus.tif", np.full((4, 4), 0.3))
    with pytest.raises(InputError, match="Gus_hus.tif holds 0.3"):
        extract(RANGES)
    with pytest.raises(InputError, match="limit of 2,000,000 sites"):
        extract("occurrences: {ranges: ranges}\nsites: {spacing_km: 0.01}")


def test_a_synonym_must_be_the_only_one_and_unclaimed(write):
    pairs = "species,synonym\nfree,x\ntaken,own\nrival 1,y\nrival 2,y\ntorn,z\ntorn,w\nown,v\n"
    species = ["own", "free", "taken", "rival 1", "rival 2", "torn"]
    assert filed_names(species, {"own", *"vwxyz"}, {"path": write("s.csv", pairs)}) == {"own": "own", "free": "x"}
