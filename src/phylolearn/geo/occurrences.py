"""Which species are at which sites, from range rasters, site-by-species matrices or points."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from phylolearn.arrays import Ints
from phylolearn.errors import InputError
from phylolearn.geo.layers import Layer
from phylolearn.geo.rasters import RasterFile, Sampler, raster_files
from phylolearn.geo.records import read_records
from phylolearn.geo.sites import SITE, Grid, Sites, read_sites, site_column, site_ids
from phylolearn.geo.specs import Matrix, OccurrenceSpec, Points, Rasters, SiteSpec
from phylolearn.io.notes import Note
from phylolearn.io.table import Table
from phylolearn.text import key, species_name

DEFAULT_SPACING_KM = 50
PRESENT, ABSENT = ("x", "+", "yes", "y", "true", "present"), ("no", "n", "false", "absent", "-")


@dataclass(frozen=True)
class Occurrences:
    sites: Sites
    names: Collection[str]  # as they are written
    sites_of: Callable[[str], Ints]
    counts: dict[str, int]  # of what could not be used
    notes: list[Note] = field(default_factory=list)


def read_occurrences(
    spec: OccurrenceSpec, site_spec: SiteSpec, layer: Layer, species: Sequence[str], synonyms: Sequence[tuple[str, str]]
) -> Occurrences:
    if spec.ranges:
        return _from_ranges(spec.ranges, site_spec, layer)
    if spec.points:
        return _from_points(spec.points, site_spec, layer, species, synonyms)
    return _from_matrices(spec.matrices, site_spec, layer)


def _from_ranges(spec: Rasters, site_spec: SiteSpec, layer: Layer) -> Occurrences:
    if site_spec.path:
        sites, unplaced = read_sites(site_spec, layer)
    else:
        sites, unplaced = Grid(site_spec.spacing_km or DEFAULT_SPACING_KM).over(layer), 0
    by_key: dict[str, RasterFile] = {}
    for file in raster_files(spec):
        if (first := by_key.setdefault(key(file.stem), file)) is not file:
            raise InputError(f"Two ranges for one species: {first.address}, {file.address}. Choose with `members`.")
    files = {species_name(file.stem): file for file in by_key.values()}
    sampler = Sampler(sites.longitude, sites.latitude)

    def sites_of(name: str) -> Ints:
        with files[name].open() as dataset:
            values = sampler.read(dataset)
        present = np.flatnonzero((values > 0) & (values < 1e30))
        if (odd := values[present][values[present] != 1]).size:
            raise InputError(f"{files[name].address} holds {odd[0]:g}. A range's cells must be 0, 1 or no data.")
        return present

    return Occurrences(sites, files, sites_of, {"Sites without coordinates": unplaced})


def _from_matrices(specs: Sequence[Matrix], site_spec: SiteSpec, layer: Layer) -> Occurrences:
    located, _ = read_sites(site_spec, layer, with_ids=True)
    assert located.ids is not None
    found: dict[str, list[tuple[Table, Ints]]] = {}
    surveyed: set[str] = set()
    for spec in specs:
        table = Table(spec, (spec.id, *SITE))
        ids = site_ids(table, spec.id)
        rows = located.ids.get_indexer(pd.Index(ids))
        if rows.max() < 0:
            raise InputError(
                f"No site of {table.path} (such as '{ids.iloc[0]}') is in {site_spec.path}. "
                "A matrix has one row a site and one column a species; `id` names each file's column of sites."
            )
        surveyed.update(ids)
        for name in set(table.header) - {site_column(table, spec.id), *table.unnamed}:
            found.setdefault(name, []).append((table, rows))
    used = located.ids.isin(surveyed)
    renumbered = used.cumsum() - 1

    def sites_of(name: str) -> Ints:
        present = [rows[_presence(table, name) & (rows >= 0)] for table, rows in found[name]]
        return renumbered[np.unique(np.concatenate(present))]

    return Occurrences(
        Sites(located.longitude[used], located.latitude[used]),
        found,
        sites_of,
        {"Sites without coordinates": len(surveyed) - int(used.sum())},
    )


def _presence(table: Table, name: str) -> np.ndarray:
    if not table.is_text(name):
        return table.numbers(name).to_numpy() > 0
    marks = table.text(name).dropna().str.casefold()
    table.require(~marks.isin(PRESENT + ABSENT), f"column {name} must hold 0 or 1, a count, or yes or no.")
    return table.lines.isin(marks.index[marks.isin(PRESENT)])


def _from_points(
    spec: Points, site_spec: SiteSpec, layer: Layer, species: Sequence[str], synonyms: Sequence[tuple[str, str]]
) -> Occurrences:
    points, counts, notes = read_records(spec, layer, species, synonyms)
    longitude, latitude = points["longitude"].to_numpy(), points["latitude"].to_numpy()
    if site_spec.path:
        from phylolearn.geo.sphere import SiteIndex

        sites, counts["Sites without coordinates"] = read_sites(site_spec, layer)
        index = SiteIndex(sites.longitude, sites.latitude)
        site = index.nearest(longitude, latitude, index.spacing)
    elif site_spec.spacing_km:
        grid = Grid(site_spec.spacing_km)
        cells, site = np.unique(grid.cells(longitude, latitude), return_inverse=True)
        centres = grid.centres(cells)
        *places, counts["Sites given an adjoining cell's climate"] = layer.ashore(centres.longitude, centres.latitude)
        sites = Sites(places[0], places[1])
    else:
        longitude, latitude, counts["Records given an adjoining cell's climate"] = layer.ashore(longitude, latitude)
        with layer.file.open() as dataset:
            cells = Sampler(longitude, latitude).cells(dataset)
        by_place = np.lexsort((latitude, longitude))  # so that the order of the records does not matter
        distinct, first = np.unique(cells[by_place], return_index=True)
        sites = Sites(longitude[by_place[first]], latitude[by_place[first]])
        site = np.where(cells < 0, -1, np.searchsorted(distinct, cells))
    counts["Records far from any site"] = int((site < 0).sum())
    found = {str(name): np.unique(rows[rows >= 0]) for name, rows in pd.Series(site).groupby(points["name"].to_numpy())}
    return Occurrences(sites, found, found.__getitem__, counts, notes)
