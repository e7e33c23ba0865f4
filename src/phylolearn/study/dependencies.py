"""What a job depends on beyond its rule's files, so that no result goes stale unnoticed."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
# The Snakefile's folder: inside the package if that came from a wheel, else the clone.
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]


@cache
def _imports(path: Path) -> list[Path]:
    found = []
    for module, names in re.findall(r"from phylolearn\.([\w.]+) import (.*)", path.read_text(encoding="utf-8")):
        place = PACKAGE.joinpath(*module.split("."))
        found += [place / name.strip() for name in names.split(",")] if place.is_dir() else [place]
    return [place.with_suffix(".py") for place in found]


def code(*files: Path) -> list[str]:
    """The files, and all of the package that they import."""
    seen, pending = set(files), list(files)
    while pending:
        new = set(_imports(pending.pop())) - seen
        seen |= new
        pending += new
    return sorted(map(str, seen))


def stamp(specs: Iterable[dict[str, Any]]) -> str:
    """Changes when a user's file does, even to an older copy, inside a folder, or in a raster's header file."""
    digest = hashlib.sha256()
    for path in (Path(spec["path"]) for spec in specs if "source" not in spec):
        headers = [path.with_suffix(suffix) for suffix in (".hdr", ".prj", ".tfw", ".gri", path.suffix + ".aux.xml")]
        for file in sorted(path.rglob("*")) if path.is_dir() else [path, *headers]:
            if file.is_file():
                digest.update(f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}".encode())
    return digest.hexdigest()[:16]
