"""YAML files, checked against a schema, with errors that name the key."""

import re
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from phylolearn.errors import InputError, unknown
from phylolearn.text import read_text


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, reads 1e-3 as a number, and keeps `no`, `on` and dates as text."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith(("bool", "timestamp"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for at, (key, _) in enumerate(node.value):
            if key.value in keys[:at]:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("(?i:true|false)$"), list("tTfF"))
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"-?\d+[eE]-?\d+$"), list("-0123456789"))


def read_yaml(path: str | Path) -> Any:
    try:
        return yaml.load(read_text(path), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: {getattr(error, 'problem', error)}."
        ) from None


def validate(settings: Any, schema: dict[str, Any], where: object) -> None:
    """Stop at the first fault. A misspelt key comes first, since it also leaves a key missing."""
    errors = jsonschema.Draft202012Validator(schema).iter_errors(settings)
    error = min(errors, key=lambda error: error.validator != "additionalProperties", default=None)
    if error is None:
        return
    place = f"{where}: " + (f"in `{'.'.join(map(str, error.absolute_path))}`, " if error.absolute_path else "")
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        raise unknown(f"{place}unknown key", next(key for key in error.instance if key not in known), known)
    if error.validator == "enum":
        raise unknown(f"{place}unknown value", error.instance, error.validator_value)
    if error.validator in ("maxItems", "maxProperties"):
        raise InputError(f"{place}there are more entries than the limit of {error.validator_value}.")
    if error.validator in ("type", "pattern", "anyOf") and "description" in error.schema:
        raise InputError(f"{place}{error.instance!r:.60} does not fit. Expected: {error.schema['description']}")
    raise InputError(f"{place}{error.message}.")
