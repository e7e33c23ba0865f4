"""Which point records count, and for which species."""

import pytest
from running import load
from toy_world import CELLS, POINTS

from phylolearn.geo.climate import species_climate
from phylolearn.geo.synonyms import filed_names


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
