"""Each form of occurrences, sites and climate, on a toy world of 4 by 4 degrees."""

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose
from rasterio.transform import Affine
from running import load
from scipy.io import netcdf_file

from phylolearn import InputError
from phylolearn.geo import rasters
from phylolearn.geo.climate import species_climate
from phylolearn.geo.layers import climate_layers
from phylolearn.geo.sites import Grid
from phylolearn.geo.specs import Climate
from phylolearn.geo.synonyms import filed_names
from phylolearn.geo.variables import variable_name

GRID = Affine(1, 0, 10, 0, -1, 54)
WARMTH = np.arange(16.0).reshape(4, 4) + 0.5
WARMTH[0, 1] = -9999
CELLS = {"Aus bus": [0, 1, 2, 7], "Cus dus": [15], "Eus fus": [1]}
EXPECTED = [[3, 3.5, 0.5, 7.5, np.std([0.5, 2.5, 7.5], ddof=1)], [1, 15.5, 15.5, 15.5, 0]]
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
    records = [(name, *PLACES[cell], "PRESENT") for name, cells in CELLS.items() for cell in cells if cell != 1]
    records += [("Aus bus", 10.6, 53.4, ""), ("Cus dus", 11.5, 51.5, "ABSENT"), ("Cus dus", "", "", "PRESENT")]
    header = "gbifID\tscientificName\tspecies\tdecimalLatitude\tdecimalLongitude\toccurrenceStatus\n"
    write("gbif.csv", header + "".join(f'1\t{n} "L.\t{n}\t{y}\t{x}\t{status}\n' for n, x, y, status in records))
    write("t.csv", "species,x,y\na,1,2\n")

    def run(keys, climate="wc_bio_01.tif"):
        study = load(write("study.yaml", f"tree: t.csv\ntraits: t.csv\ntargets: y\nclimate: {climate}\n{keys}"))
        found = species_climate(
            study.climate, study.occurrences, study.sites, {name: name for name in [*CELLS, "Gus hus"]}
        )
        return (
            found["statistics"],
            found["counts"].set_index("item")["count"],
            found["lacking"].set_index("species").reason,
        )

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
    climate, counts, lacking = extract(keys)
    assert list(climate) == ["n_sites", "bio1_mean", "bio1_min", "bio1_max", "bio1_sd"]
    assert_allclose(climate, EXPECTED)
    assert lacking["Eus fus"] == ("no occurrence data" if "points" in keys else "at no site with climate")
    assert counts["Sites without climate"] == ("sites" in keys)
    assert counts.get("Sites without coordinates", 0) == ("sites" in keys)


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
    climate, counts, lacking = extract("occurrences: {points: {path: gbif.csv, check_swap: false}}")
    assert (climate.bio1_mean["Aus bus"], lacking["Cus dus"]) == (0.5, "no occurrence data (nearest name: Cus duss)")
    assert counts.filter(like="Names").item() == 1


def test_a_range_of_probabilities_and_a_huge_grid_are_refused(extract, tmp_path):
    raster(tmp_path / "ranges" / "Gus_hus.tif", np.full((4, 4), 0.3))
    with pytest.raises(InputError, match="Gus_hus.tif holds 0.3"):
        extract(RANGES)
    with pytest.raises(InputError, match="limit of 2,000,000 sites"):
        extract("occurrences: {ranges: ranges}\nsites: {spacing_km: 0.01}")


def test_a_synonym_must_be_the_only_one_and_unclaimed():
    pairs = [pair.split(",") for pair in ["free,x", "taken,own", "rival 1,y", "rival 2,y", "torn,z", "torn,w", "own,v"]]
    species = ["own", "free", "taken", "rival 1", "rival 2", "torn"]
    assert filed_names(species, {"own", *"vwxyz"}, pairs, pooled=False)[0] == {"own": ["own"], "free": ["x"]}


@pytest.mark.parametrize(
    ("column", "entry", "reason"),
    [
        ("basisOfRecord", "FossilSpecimen", "fossils"),
        ("Basis Of Record", "Fossil specimen", "fossils"),
        ("basisOfRecord", "LIVING_SPECIMEN", "captive"),
        ("establishmentMeans", "MANAGED", "captive"),
        ("degreeOfEstablishment", "captive", "captive"),
        ("dwc:basisOfRecord", "FossilSpecimen", "fossils"),
        ("individualCount", "0", "absence"),
        ("individualCount", "0.0", "absence"),
        ("organismQuantity", "0", "absence"),
        ("presence", "0", "absence"),
        ("Presence", "FALSE", "absence"),
        ("occurrenceStatus", "notDetected", "absence"),
        ("issues", '"cdround,cucdmis"', "wrong"),
        ("hasGeospatialIssues", "true", "wrong"),
        ("positional_accuracy", "500000", "uncertain"),
        ("coordinateUncertaintyInMeters", '"250,000"', "uncertain"),
        ("coordinateUncertaintyInMeters", "250 km", "uncertain"),
        ("scientificName", "Aus bus L. var. borealis", "subspecies"),
        ("issue", "GEODETIC_DATUM_ASSUMED_WGS84;COUNTRY_COORDINATE_MISMATCH", "wrong"),
        ("coordinateUncertaintyInMeters", "500000", "uncertain"),
        ("taxonRank", "SUBSPECIES", "subspecies"),
        ("infraspecificEpithet", "minor", "subspecies"),
        ("scientificName", "Aus bus minor Novus", "subspecies"),
    ],
)
def test_a_record_that_is_no_wild_occurrence_of_the_species_is_counted_out(extract, write, column, entry, reason):
    write("gbif.csv", f"species,lon,lat,{column}\nAus bus,10.5,53.5,\nAus bus,13.5,50.5,{entry}\nAus bus,0,0,\n")
    climate, counts, _ = extract(POINTS)
    assert (climate.bio1_mean.item(), counts.filter(like=reason).item(), counts["Records at 0, 0"]) == (0.5, 1, 1)
    if reason == "subspecies":
        assert extract("occurrences: {points: {path: gbif.csv, subspecies: true}}")[0].bio1_mean.item() == 8


@pytest.mark.parametrize("sites", ["", "\nsites: {spacing_km: 1}"])
def test_a_point_off_the_coast_takes_the_nearest_adjoining_cell(extract, write, sites):
    write("gbif.csv", "species,lon,lat\nAus bus,11.05,53.5\nCus dus,11.95,53.5\nEus fus,11.5,53.05\n")
    climate, counts, _ = extract(POINTS + sites)
    assert (climate.bio1_mean.tolist(), counts.filter(like="adjoining").item()) == ([0.5, 2.5, 5.5], 3)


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


@pytest.mark.parametrize(
    ("crs", "half_width", "half_height"), [("+proj=igh", 20.1e6, 8.7e6), ("+proj=moll", 18.5e6, 9.5e6)]
)
def test_the_grid_over_a_projected_world_is_the_whole_world(tmp_path, crs, half_width, half_height):
    grid = Affine(half_width / 20, 0, -half_width, 0, -half_height / 10, half_height)
    raster(tmp_path / "rain.tif", np.ones((20, 40)), crs + " +datum=WGS84", grid)
    world = Grid(500)
    assert len(world.over(climate_layers([Climate(path=str(tmp_path / "rain.tif"))])[0])) == world.rows * world.columns


@pytest.mark.parametrize(
    ("column", "entry"),
    [
        ("establishmentMeans", "unmanaged"),
        ("degreeOfEstablishment", "not cultivated"),
        ("scientificName", "Aus bus auct. non L."),
        ("scientificName", "Aus bus L. f. ex Novus"),
        ("presence", "1"),
        ("organismQuantity", "0.5"),
        ("issues", '"cdround,gass84"'),
        ("hasGeospatialIssues", "false"),
        ("coordinateUncertaintyInMeters", "250.000"),
        ("coordinateUncertaintyInMeters", "unknown"),
    ],
)
def test_an_ordinary_record_is_kept(extract, write, column, entry):
    write("gbif.csv", f"species,lon,lat,{column}\nAus bus,10.5,53.5,\nAus bus,13.5,50.5,{entry}\n")
    assert extract(POINTS)[0].bio1_mean.item() == 8


@pytest.mark.parametrize("column", ["scientificName", "verbatimScientificName"])
@pytest.mark.parametrize("filed", ["Aus bus", "Novus dus", ""])
def test_a_record_stays_with_the_species_it_was_identified_as(extract, write, tmp_path, column, filed):
    rows = f"Aus bus,Aus vetus L.,10.5,53.5\n{filed},Cus dus (L.),13.5,50.5\n"
    write("gbif.csv", f"species,{column},lon,lat\n{rows}")
    assert extract(POINTS)[0].bio1_mean.to_dict() == {"Aus bus": 0.5, "Cus dus": 15.5}
    study = load(tmp_path / "study.yaml")
    notes = species_climate(study.climate, study.occurrences, None, {name: name for name in CELLS})["notes"]
    assert notes.set_index("item").outcome["Cus dus"] == f"has 1 record filed under {filed or 'no species'}"


def test_a_synonym_keeps_the_records_under_both_names(extract, write):
    write("gbif.csv", "species,scientificName,lon,lat\nNovus bus,Aus bus,10.5,53.5\nNovus bus,Novus bus,13.5,50.5\n")
    write("other.csv", "species,synonym\nAus bus,Novus bus\n")
    assert extract("occurrences: {points: gbif.csv, synonyms: other.csv}")[0].bio1_mean.item() == 8


def test_a_subspecies_goes_with_its_species_unless_it_was_raised_to_one(extract, write):
    rows = "Aus bus,Cus dus minor,10.5,53.5\nEus fus,Cus dus fus,13.5,50.5\n"
    write("gbif.csv", "species,scientificName,lon,lat\n" + rows)
    climate = extract("occurrences: {points: {path: gbif.csv, subspecies: true}}")[0]
    assert climate.bio1_mean.to_dict() == {"Cus dus": 0.5, "Eus fus": 15.5}


@pytest.mark.parametrize("longitude", [99, -99])
def test_a_longitude_of_99_is_a_place(extract, write, tmp_path, longitude):
    raster(tmp_path / "bio1.tif", np.array([[1.5, 2.5, 1.5]]), grid=Affine(100, 0, -150, 0, -10, 55))
    rows = f"Aus bus,10.5,53.5\nAus bus,11.5,53.5\nCus dus,{longitude},50\nCus dus,{longitude},51\n"
    write("gbif.csv", "species,lon,lat\n" + rows)
    assert extract(POINTS, "bio1.tif")[0].bio1_mean.tolist() == [2.5, 1.5]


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


def test_a_record_without_an_accepted_name_joins_those_under_the_synonym(extract, write):
    write("gbif.csv", "species,scientificName,lon,lat\n,Aus bus,10.5,53.5\nNovus bus,Novus bus,13.5,50.5\n")
    write("other.csv", "species,synonym\nAus bus,Novus bus\n")
    assert extract("occurrences: {points: gbif.csv, synonyms: other.csv}")[0].bio1_mean.item() == 8


def test_a_subspecies_of_the_study_has_its_own_records(extract, write, tmp_path):
    rows = "Aus bus,Aus bus L.,,10.5,53.5\nAus bus,Aus bus minor Novus,minor,13.5,50.5\n"
    write("gbif.csv", "species,scientificName,infraspecificEpithet,lon,lat\n" + rows)
    extract(POINTS)
    study, tips = load(tmp_path / "study.yaml"), {name: name for name in ("Aus bus", "Aus bus minor")}
    assert species_climate(study.climate, study.occurrences, None, tips)["statistics"].bio1_mean.tolist() == [0.5, 15.5]
