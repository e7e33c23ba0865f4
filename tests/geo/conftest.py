"""The toy world's files, and the extraction of their climate."""

import numpy as np
import pytest
from running import load
from toy_world import CELLS, MERCATOR, PLACES, WARMTH, raster

from phylolearn.geo.climate import species_climate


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
