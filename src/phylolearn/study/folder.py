"""A study's results folder: whose it is, and which of its files the workflow wrote. No other is ever removed."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from phylolearn.errors import InputError
from phylolearn.io.atomic import write_text
from phylolearn.io.checksum import checksum
from phylolearn.study.format_1 import files_of_format_1

OWNER = "steps/owner.json"


def claim(folder: Path, study_file: Path, contents: str) -> None:
    """Make the folder this study's, unless it holds another's results. `contents` is a digest of it and its inputs.

    A study that was moved or copied, and is otherwise unchanged, is the same study.
    """
    here = {"relative": os.path.relpath(study_file.resolve()), "contents": contents}
    if (folder / OWNER).is_file() and any(folder.glob("steps/written/*.json")):
        owner = json.loads((folder / OWNER).read_text(encoding="utf-8"))
        there = Path(owner["relative"])
        if not (there.is_file() and there.samefile(study_file)):
            if owner["contents"] != contents:
                raise InputError(
                    f"{folder} holds the results of {there}, which {study_file} would replace. Rename your study file, "
                    "or run it from another folder. If it is the same study, moved and changed, "
                    f"delete {folder / OWNER}."
                )
            if there.is_file():  # a copy: the folder stays the original's
                return
        if owner == here:
            return
    write_text(folder / OWNER, json.dumps(here))


def record_outputs(settings: Path, fingerprint: str, outputs: list[str], log: str) -> None:
    """Note what a job wrote, and remove what it wrote last time and no longer does."""
    folder = settings.parents[2]
    record = folder / "steps/written" / settings.name
    for path in _recorded(record):
        if str(path) not in outputs:
            _remove(path, folder)
    written = {os.path.relpath(path, folder): checksum(path) for path in outputs}
    write_text(
        record, json.dumps({"fingerprint": fingerprint, "outputs": written, "log": os.path.relpath(log, folder)})
    )


def has_run(settings: Path, fingerprint: str) -> bool:
    """Whether the job of this settings file last ran with this fingerprint."""
    record = settings.parents[1] / "written" / settings.name
    return record.is_file() and json.loads(record.read_text(encoding="utf-8")).get("fingerprint") == fingerprint


def tidy(folder: Path, settings: Collection[str], outputs: Collection[str]) -> None:
    """Remove the files of jobs that the study no longer has. It has the jobs of `settings`, and those `outputs`."""
    current = set(outputs)
    for record in [*folder.glob("steps/written/*.json"), *folder.glob("variants/*/steps/written/*.json")]:
        own_settings = record.parents[1] / "settings" / record.name
        log = record.parents[2] / json.loads(record.read_text(encoding="utf-8"))["log"]
        if str(own_settings) in settings:
            current.add(str(log))
            continue
        for path in [*_recorded(record), log, own_settings, record]:
            if str(path) not in outputs:
                _remove(path, folder)
    if (folder / "steps/written/report.json").is_file():
        for path in [path for part in (folder, *folder.glob("variants/*")) for path in files_of_format_1(part)]:
            if str(path) not in current:
                _remove(path, folder)


def _recorded(record: Path) -> Iterator[Path]:
    """The recorded files that are still as they were written."""
    written = json.loads(record.read_text(encoding="utf-8"))["outputs"] if record.is_file() else {}
    for name, digest in written.items():
        if (path := record.parents[2] / name).is_file() and checksum(path) == digest:
            yield path


def _remove(path: Path, folder: Path) -> None:
    """Remove a file within the folder, and the folders that this empties."""
    if path.resolve().is_relative_to(folder.resolve()):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            while (path := path.parent) != folder:
                path.rmdir()
