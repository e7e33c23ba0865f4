"""Climate variables: their names, their units, and their values at sites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from phylolearn.arrays import Floats
from phylolearn.errors import InputError
from phylolearn.geo.rasters import RasterFile, Sampler, raster_files
from phylolearn.plots.labels import STATISTICS
from phylolearn.study.names import find

MAX_VARIABLES = 500
TEMPERATURE = re.compile(r"bio([124-9]|1[01])|(.*[_ .])?t(min|max|mean|avg)_?\d*", re.IGNORECASE)
FILL_VALUES = (-9999, -32768)


@dataclass(frozen=True)
class Layer:
    name: str
    file: RasterFile
    band: int
    spec: dict[str, Any]

    def _setting(self, setting: str) -> float | None:
        value = self.spec.get(setting)
        return value.get(self.name) if isinstance(value, dict) else value

    def read(self, sampler: Sampler) -> Floats:
        """The variable at the sampler's places. The study's scale and offset replace the file's."""
        with self.file.open() as dataset:
            stored = sampler.read(dataset, self.band)
            whole_numbers = np.issubdtype(dataset.dtypes[self.band - 1], np.integer)
            own_scale, own_offset = dataset.scales[self.band - 1], dataset.offsets[self.band - 1]
            if dataset.nodata is None:
                stored[np.isin(stored, FILL_VALUES)] = np.nan
        temperature = TEMPERATURE.fullmatch(self.name)
        scale, offset = self._setting("scale"), self._setting("offset")
        if scale is None and temperature:
            scale = self.spec.get("temperature_scale")
        values = stored * (own_scale if scale is None else scale) + (own_offset if offset is None else offset)
        if temperature:
            extreme = np.nanmax(np.abs(values), initial=0)
            if extreme > (3500 if self.name == "bio4" else 90):
                fault = f"reaches {extreme:g}, which is not in degrees Celsius"
            elif scale is None and own_scale == 1 and (whole_numbers or _all_whole(stored)):
                fault = "is stored in whole numbers, which are probably not degrees Celsius"
            else:
                return values
            raise InputError(
                f"{self.name} in {self.spec['path']} {fault}. WorldClim 1.4 stores tenths of a degree: give "
                "`temperature_scale: 0.1` under `climate` (1 for whole degrees), or a `scale` and an `offset`."
            )
        return values


def _all_whole(values: Floats) -> bool:
    distinct = np.unique(values[np.isfinite(values)])
    return len(distinct) >= 10 and not (distinct % 1).any()


def _variable_name(text: str) -> str:
    """bio1 for wc2.1_10m_bio_1, BIO01 and the like; otherwise the text itself."""
    match = re.search(r"(?:^|[^a-z])(?:(?<=chelsa_)bio10_(?=\d\d$)|bio_?)0?(\d\d?)(?!\d)", text.lower())
    return f"bio{match[1]}" if match else text


def _layers_in(file: RasterFile, spec: dict[str, Any]) -> Iterator[Layer]:
    with file.open() as dataset:
        descriptions, parts = dataset.descriptions, dataset.subdatasets if not dataset.count else []
    for address in parts:
        yield from _layers_in(RasterFile(address, address.rsplit(":", 1)[-1]), spec)
    for band, description in enumerate(descriptions, 1):
        name = file.stem if len(descriptions) == 1 else description or f"{file.stem}_{band}"
        yield Layer(spec.get("name") or _variable_name(name), file, band, spec)


def climate_layers(specs: list[dict[str, Any]]) -> list[Layer]:
    """The variables of a study's `climate`, with bio2 before bio10."""
    layers: dict[str, Layer] = {}
    for spec in specs:
        for file in raster_files(spec):
            for layer in _layers_in(file, spec):
                if (first := layers.setdefault(layer.name, layer)) is not layer:
                    raise InputError(
                        f"{first.file.address} and {file.address} both give {layer.name}. "
                        "Choose with `members`, or list the files, each with a `name`."
                    )
            if len(layers) > MAX_VARIABLES:
                raise InputError(f"The climate is over the limit of {MAX_VARIABLES} variables.")
        for setting in ("scale", "offset"):
            if isinstance(spec.get(setting), dict):
                missing = f"`{setting}` names no climate variable:"
                spec[setting] = {find(name, layers, missing): value for name, value in spec[setting].items()}
    return sorted(layers.values(), key=lambda layer: re.sub(r"\d+", lambda m: m[0].zfill(9), layer.name))


def statistic_columns(layers: list[Layer]) -> list[str]:
    return [f"{layer.name}_{statistic}" for layer in layers for statistic in STATISTICS]
