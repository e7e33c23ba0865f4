"""The report: one page that needs no other file, and its opening text as reStructuredText."""

import base64
import json
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from phylolearn import __version__
from phylolearn.io.atomic import write_text
from phylolearn.study.fingerprint import versions
from phylolearn.study.job import Step

MOST_EMBEDDED = 2_000_000  # bytes of a table


def write_report(step: Step, data: str, sections: list[str], folder: Path) -> None:
    account, *parts = (json.loads(Path(path).read_text(encoding="utf-8")) for path in (data, *sections))
    libraries = {"phylolearn": __version__, "snakemake": version("snakemake"), **versions()}
    opening = {
        "Findings": ["All data of this study are simulated."] if step.extra["simulated"] else [],
        "The data": account["findings"],
    }
    opening["Findings"] += [sentence for part in parts for sentence in part["findings"]]
    closing = {
        "Sources and checksums": step.extra["sources"],
        "Versions": [", ".join([f"Python {platform.python_version()}", *map(" ".join, libraries.items())])],
    }

    def embedded(path: str, kind: str) -> str:
        if kind != "image/png" and (folder / path).stat().st_size > MOST_EMBEDDED:
            return path
        return f"data:{kind};base64,{base64.b64encode((folder / path).read_bytes()).decode()}"

    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    shown = [account | {"heading": "Species and inputs"}, *parts]
    values: dict[str, Any] = {"title": step.study.title, "opening": opening, "sections": shown, "closing": closing}
    write_text(folder / "report.html", templates.get_template("page.html").render(values, embedded=embedded))
    write_text(folder / "findings.rst", _as_rst(step.study.title, opening | closing))


def _literal(text: str) -> str:
    """Text that reStructuredText will not take for markup."""
    return re.sub(r"([\\`*_|<>\[\]]|^\W|(?<=^\d)\.|(?<=:):)", r"\\\1", " ".join(text.split()))


def _as_rst(title: str, sections: dict[str, list[str]]) -> str:
    blocks = [f"{_literal(title)}\n{'=' * (2 * len(_literal(title)) + 4)}"]
    for heading, paragraphs in sections.items():
        blocks += [f"{heading}\n{'-' * len(heading)}", *map(_literal, paragraphs)]
    return "\n\n".join(blocks) + "\n"
