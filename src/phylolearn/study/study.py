"""A study file, with its defaults filled in and every input turned into a path."""

import copy
import glob
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phylolearn.errors import InputError, unknown
from phylolearn.io.yaml_file import read_yaml, validate
from phylolearn.text import key

Study = dict[str, Any]
RESOURCES = "resources"
INPUTS = (
    *("tree", "traits", "taxonomy", "mass.tables", "sites", "climate", "further"),
    *("occurrences.ranges", "occurrences.matrices", "occurrences.points", "occurrences.synonyms"),
)
SEVERAL = ("mass.tables", "climate", "occurrences.matrices")
IN_TRAITS = ("taxonomy", "mass.tables")  # without a file of their own, these are columns of the trait table
FILE_KEYS = ("path", "source", "species", "encoding", "sheet", "decimal", "na")


def load_study(path: str | Path, schema: dict[str, Any], sources: dict[str, Any]) -> dict[str, Study]:
    """The study under the name "", and its variants under theirs."""
    path = Path(path)
    if not path.is_file():
        raise unknown("There is no study file", path, path.parent.glob("*.y*ml"))
    written = read_yaml(path)
    validate(written, schema, path)
    written = _expand(written)
    studies = {"": written}
    for name, overrides in written.get("variants", {}).items():
        studies[name] = _override(written, _expand(overrides))
        validate(studies[name], schema, f"{path}, variant {name}")
    try:
        return {name: _complete(study, schema, path, sources) for name, study in studies.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _holders(study: Study) -> Iterator[tuple[str, dict[str, Any], str]]:
    """For each input that the study has: its place, the mapping that holds it, and its key there."""
    for place in INPUTS:
        outer, _, inner = place.rpartition(".")
        holder = study.get(outer) if outer else study
        if isinstance(holder, dict) and holder.get(inner) is not None:
            yield place, holder, inner


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def inputs(study: Study, *keys: str) -> list[dict[str, Any]]:
    """The entries that name a file, under the given top-level keys or under all."""
    return [
        spec
        for place, holder, inner in _holders(study)
        for spec in _listed(holder[inner])
        if "path" in spec and (not keys or place.split(".")[0] in keys)
    ]


def _expand(study: Study) -> Study:
    """Spell out the short forms: a bare string is a path, and one item is a list of one."""
    study = copy.deepcopy(study)
    for place, holder, inner in _holders(study):
        specs = [{"path": spec} if isinstance(spec, str) else spec for spec in _listed(holder[inner])]
        holder[inner] = specs if place in SEVERAL else specs[0]
    for name in ("targets", "predictors", "log", "exclude"):
        if isinstance(study.get(name), str):
            study[name] = [study[name]]
    return study


def _override(base: Any, overrides: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(overrides, dict)):
        return overrides
    for rivals in (("path", "source", "spacing_km"), ("ranges", "matrices", "points")):
        if overrides.keys() & rivals:
            base = {name: value for name, value in base.items() if name not in rivals or name in overrides}
    merged = base | {name: _override(base.get(name), value) for name, value in overrides.items()}
    return {name: value for name, value in merged.items() if value is not None}


def _complete(written: Study, schema: dict[str, Any], file: Path, sources: dict[str, Any]) -> Study:
    defaults = {name: rule["default"] for name, rule in schema["properties"].items() if "default" in rule}
    study: Study = copy.deepcopy({"title": file.stem} | defaults | written)
    for place, holder, inner in _holders(study):
        specs = _listed(holder[inner])
        for spec in specs:
            if place in IN_TRAITS and not spec.keys() & {"path", "source"}:
                spec.update({name: value for name, value in study["traits"].items() if name in FILE_KEYS} | spec)
            elif place != "sites" or "spacing_km" not in spec:
                _locate(place, spec, file.parent, sources)
        if place in SEVERAL:
            holder[inner] = [spec | {"path": path} for spec in specs for path in _matches(spec)]
    for spec in inputs(study):
        if "source" not in spec and not Path(spec["path"]).exists():
            raise unknown("there is no file", spec["path"], Path(spec["path"]).parent.glob("*"))

    if "taxonomy" in study and not study["taxonomy"].keys() & {"order", "family"}:
        study["taxonomy"] |= {"order": "order", "family": "family"}
    if "mass" in study:
        study["mass"].setdefault("missing", "phylogenetic")
    study["evolution"] = list(dict.fromkeys([*study["evolution"], "lambda"]))
    _check_geography(study)
    _use_logarithms(study)
    return study


def _locate(place: str, spec: dict[str, Any], folder: Path, sources: dict[str, Any]) -> None:
    if ("path" in spec) == ("source" in spec):
        raise InputError(f"`{place}` needs either a `path` or a `source`.")
    if "path" in spec:
        spec["path"] = str((folder / Path(spec["path"].replace("\\", "/")).expanduser()).resolve())
        if re.search("[{}]", spec["path"]):
            raise InputError(f"Snakemake cannot use a path with braces: {spec['path']}.")
        return
    if spec["source"] not in sources:
        raise unknown(f"in `{place}`, unknown source", spec["source"], sources)
    source = sources[spec["source"]]
    spec["path"] = f"{RESOURCES}/{source['file']}"
    if "members" in source:
        spec.setdefault("members", source["members"])


def _matches(spec: dict[str, Any]) -> list[str]:
    path = spec["path"]
    return [path] if Path(path).exists() else sorted(glob.glob(path)) or [path]


def _check_geography(study: Study) -> None:
    forms = study.get("occurrences", {}).keys() - {"synonyms"}
    if study.keys() & {"occurrences", "climate", "sites"} and not (len(forms) == 1 and "climate" in study):
        raise InputError("geography needs `climate`, and `occurrences` with one of `ranges`, `matrices` and `points`.")
    sites = study.get("sites", {})
    if "matrices" in forms and "path" not in sites:
        raise InputError("`matrices` need a table of `sites`, with ids and coordinates.")
    if "spacing_km" in sites and len(sites) > 1:
        raise InputError("`sites` is either a table or a `spacing_km`, not both.")


def _use_logarithms(study: Study) -> None:
    """Wherever a model names a column that is under `log` or `mass`, it means the logarithm."""
    masses = {key(spec["column"]): "log_mass" for spec in study.get("mass", {}).get("tables", [])}
    masses |= {"mass": "log_mass"} if masses else {}
    study["log"] = [name for name in study["log"] if key(name) not in masses]
    logged = {key(name): f"log_{name}" for name in study["log"]} | masses

    def rename(names: list[str]) -> list[str]:
        return list(dict.fromkeys(logged.get(key(name), name) for name in names))

    study["interactions"] = [rename(names) for names in study["interactions"]]
    for name in study.keys() & {"targets", "predictors"}:
        study[name] = rename(study[name])
