"""Writes what follows from the code: the reference of keys, the schema for editors, and conda's environment."""

import inspect
import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from phylolearn.io.specs import File, Source, TableFile
from phylolearn.study.settings import Model, Run, Step, Study

ROOT = Path(__file__).parents[1]
SHARED = (File, TableFile)
HEAD = """\
# Keys

Every key of a [study file](../config/README.md). An editor that knows JSON Schema can check and complete them from
[study.schema.json](../config/study.schema.json). `docs/generate.py` writes both files from the code.
"""


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from models_in(inner)


def choices(annotation: Any) -> list[str]:
    inner = get_args(annotation)
    return [word for each in inner for word in ([each] if isinstance(each, str) else choices(each))]


def section(title: str, model: type[BaseModel], place: str = "", depth: int = 2) -> Iterator[str]:
    inherited = {name for base in SHARED if base is not model and issubclass(model, base) for name in base.model_fields}
    fields = {name: field for name, field in model.model_fields.items() if name not in inherited}
    kind = "table" if issubclass(model, TableFile) else "input"
    more = f" It also takes the keys of [any {kind}](#any-{kind})." if inherited else ""
    yield f"\n{'#' * depth} {title}\n\n{inspect.getdoc(model)}{more}\n\n| Key | Meaning | Default |\n|---|---|---|"
    for name, field in fields.items():
        words = ", ".join(f"`{word}`" for word in choices(field.annotation))
        limits = [(text, getattr(rule, bound, None)) for rule in field.metadata for bound, text in LIMITS.items()]
        notes = [f"Of {words}." if words else "", *(f"{text} {at:,}." for text, at in limits if at is not None)]
        default = (
            json.dumps(field.default).replace('"', "")
            if field.default not in (None, "", [], {}) and not field.is_required()
            else ""
        )
        default = "required" if field.is_required() else f"`{default}`" if default else ""
        yield f"| `{name}` | {' '.join(filter(None, [field.description, *notes]))} | {default} |"
    for name, field in fields.items():
        for inner in models_in(field.annotation) if model is not Step else ():
            yield from section(f"`{place}{name}`", inner, f"{place}{name}.", 3)


LIMITS = {"ge": "At least", "gt": "Above", "le": "At most", "max_length": "Up to"}


def keys() -> str:
    parts = [("A study", Study), ("Any input", File), ("Any table", TableFile), ("A run", Run), ("A source", Source)]
    return HEAD + "\n".join(line for title, model in parts for line in section(title, model)) + "\n"


def schema() -> str:
    """With the short forms: a path or a formula for a mapping, and one item for a list."""
    whole = Study.model_json_schema()
    short = {each.__name__ for each in subclasses(File)} | {Model.__name__, Step.__name__}
    for name in short & whole["$defs"].keys():
        whole["$defs"][name]["type"] = ["object", "string"]
    for rule in (whole, *whole["$defs"].values()):
        for name, inner in rule["properties"].items():
            if inner.get("type") == "array" and name not in ("interactions", "tables", "feature_range"):
                rule["properties"][name] = {
                    "description": inner.get("description", ""),
                    "anyOf": [inner, inner["items"]],
                }
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def subclasses(model: type) -> list[type]:
    return [model, *(each for child in model.__subclasses__() for each in subclasses(child))]


def conda() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = [
        line.replace("matplotlib", "matplotlib-base") for line in project["dependencies"] if "snakemake" not in line
    ]
    lines = ["python=3.11", *needed, "sqlite>=3.46 # or the solver may take an old one, which breaks GDAL"]
    return (
        "# The jobs' environment under --sdm conda, written from pyproject.toml by docs/generate.py.\n"
        "# Snakemake and phylolearn come from the launching environment.\n"
        "channels:\n  - conda-forge\ndependencies:\n" + "".join(f"  - {line}\n" for line in lines)
    )


FILES = {"docs/keys.md": keys, "config/study.schema.json": schema, "envs/conda.yaml": conda}

if __name__ == "__main__":
    for path, make in FILES.items():
        (ROOT / path).write_text(make(), encoding="utf-8")
