"""The studies that one run can build: the built-in ones, a user's own, and their variants."""

import re
from pathlib import Path
from typing import Any

from phylolearn.errors import InputError
from phylolearn.io.yaml_file import read_yaml, validate
from phylolearn.study.dependencies import ROOT
from phylolearn.study.study import Study, inputs, load_study

VARIANT = "/variants/"


def schema(name: str) -> dict[str, Any]:
    return read_yaml(ROOT / f"workflow/schemas/{name}.schema.yaml")


def read_sources(config: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in filter(None, (ROOT / "config/sources.yaml", config["sources"])):
        validate(sources := read_yaml(path), schema("sources"), path)
        merged |= sources
    return merged


class Project:
    """A variant is named STUDY/variants/NAME."""

    def __init__(self, config: dict[str, Any]) -> None:
        validate(config, schema("config"), "--config")
        if config["mirror"] and not Path(config["mirror"]).expanduser().is_dir():
            raise InputError(f"The mirror {config['mirror']} is not a folder.")
        self.sources = read_sources(config)

        files = {path.stem: path for path in sorted((ROOT / "config/studies").glob("*.yaml"))}
        self.built_in, self.default = list(files), "thesis"
        if config["study"]:
            own = Path(config["study"]).expanduser()
            self.default = re.sub(r"[^\w.-]+", "_", own.stem)
            if self.default.lower() in files and own.resolve() != files[self.default.lower()].resolve():
                raise InputError(
                    f"{own} bears the name of a built-in study, whose results it would replace. Rename it."
                )
            files[self.default] = own
        study_schema = schema("study")
        self.studies: dict[str, Study] = {
            f"{name}{VARIANT}{variant}" if variant else name: study
            for name, path in files.items()
            for variant, study in load_study(path, study_schema, self.sources).items()
        }

    def variants(self, name: str) -> list[str]:
        return [other for other in self.studies if other.startswith(name + VARIANT)]

    def settings(self, name: str, *keys: str) -> dict[str, Any]:
        return {key: self.studies[name][key] for key in keys if key in self.studies[name]}

    def owner(self, name: str, *keys: str) -> str:
        """The study whose files a step uses: a variant shares the steps whose keys it leaves alone."""
        base = name.split(VARIANT)[0]
        return base if self.settings(name, *keys) == self.settings(base, *keys) else name

    def is_simulated(self, name: str) -> bool:
        return any(self.sources.get(spec.get("source", ""), {}).get("simulated") for spec in inputs(self.studies[name]))
