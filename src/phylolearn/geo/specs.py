"""The settings of a study's geography."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from phylolearn.io.specs import File, Names, Spec, SpeciesTable, TableFile, as_list

STATISTICS = ("mean", "min", "max", "sd")  # of each variable, over a species' sites


class Rasters(File):
    """A raster, or a folder or zip of them."""

    members: str | None = None
    """A pattern that picks among the files of a folder or zip, such as bio*.tif."""


class Climate(Rasters):
    """Climate rasters. The path may be a pattern, such as wc/*.tif."""

    name: Names | None = None
    """The variable's name, or one for each band in order. By default from the file's name or the band's description."""
    scale: float | dict[str, float] | None = None
    """A factor for the stored values, or one for each variable: {bio12: 0.1}. It replaces the file's own."""
    offset: float | dict[str, float] | None = None
    """A number to add after scaling, or one for each variable."""
    temperature_scale: float | None = Field(None, gt=0)
    """A scale for the temperatures alone: 0.1 for WorldClim 1.4."""


class Coordinates(TableFile):
    """A table with coordinates in decimal degrees on WGS 84."""

    longitude: str | None = None
    """Its column. By default longitude, decimalLongitude, lon, long, lng or x."""
    latitude: str | None = None
    """Its column. By default latitude, decimalLatitude, lat or y."""
    check_swap: bool = True
    """Whether to stop if the coordinates look swapped."""


class SiteSpec(Coordinates):
    """A table of sites, or a grid."""

    id: str | None = None
    """The column of the sites' names. By default site, id or the first."""
    spacing_km: float | None = Field(None, ge=0.01)
    """In place of a table: the side of the cells of an equal-area grid, which is sampled at their centres."""


class Matrix(TableFile):
    """A table with a row a site and a column a species. Present is a count above 0, x, +, yes or true."""

    id: str | None = None
    """The column of sites. By default site, id or the first."""


class Points(Coordinates, SpeciesTable):
    """A table with a row a record, such as a GBIF download, zipped or not."""

    subspecies: bool = False
    """Whether records of a subspecies count for the species that GBIF files them under."""


class Synonyms(TableFile):
    """A table of other names for the study's species."""

    name: Names = Field(["species"], min_length=1)
    """The column, or the columns, that make up the study's name."""
    synonym: str = "synonym"
    """The column of the other name."""


class OccurrenceSpec(Spec):
    """Where the species live: one of `ranges`, `matrices` and `points`."""

    ranges: Rasters | None = None
    """A folder or zip of rasters named after the species, with 1 where present and 0 or no data elsewhere."""
    matrices: Annotated[list[Matrix], BeforeValidator(as_list)] = []
    """One table of sites by species, or several to merge. They need a table of `sites`."""
    points: Points | None = None
    """A table of records. A species counts once a site."""
    synonyms: Synonyms | None = None
    """The names under which occurrences may be filed."""
