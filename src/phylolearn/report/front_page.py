"""The page that the report opens with: findings first; sources, checksums and versions last."""

import platform
import re
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from phylolearn.io.checksum import checksum


def literal(text: str) -> str:
    """Text that neither reStructuredText nor Jinja will take for markup."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def provenance(files: list[dict[str, Any]], sources: dict[str, Any]) -> dict[str, list[str]]:
    lines = []
    for path, spec in {spec["path"]: spec for spec in files}.items():
        source = sources.get(spec.get("source", ""), {})
        credit = (
            "Simulated" if source.get("simulated") else ". ".join(filter(None, map(source.get, ("citation", "terms"))))
        )
        lines.append(
            f"{Path(path).name}: {credit or 'Given by the study'}. SHA-256 {checksum(path, source.get('members'))}"
        )
    needed = [re.split(r"[^\w-]", line)[0] for line in requires("phylolearn") or [] if "extra" not in line]
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in ["phylolearn", *needed])]
    return {"Sources and checksums": lines, "Versions": [", ".join(versions)]}


def front_page(title: str, sections: dict[str, list[str]]) -> str:
    blocks = [f"{literal(title)}\n{'=' * (2 * len(literal(title)) + 4)}"]
    for heading, paragraphs in sections.items():
        blocks += [f"{heading}\n{'-' * len(heading)}", *map(literal, paragraphs)]
    return "\n\n".join(blocks) + "\n"
