"""Fetch a published file: from the mirror, else from each of its addresses in turn."""

import logging
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pooch
import requests

from phylolearn.errors import InputError
from phylolearn.io.checksum import checksum
from phylolearn.io.specs import Source

ATTEMPTS = 3
TIMEOUT = (5, 60)  # seconds to connect, and to wait for more data
PAUSE, LONGEST_PAUSE = 0.5, 30
TRY_LATER = (408, 425, 429)
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)  # as zipfile reports it


def fetch(source: Source, destination: str | Path, mirror: str | None = None) -> None:
    """Put the source at `destination`, which appears only once its checksum is right."""
    destination = Path(destination)
    failures = []
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".partial-") as folder:
        draft = Path(folder) / destination.name
        for place, get in _places(source, mirror):
            try:
                get(draft)
                _verify(source, draft)
            except (OSError, InputError, KeyError, *DAMAGED) as error:
                failures.append(f"{place} ({_cause(error)})")
                continue
            draft.replace(destination)
            logging.getLogger("phylolearn").info("\n".join([*failures, f"Taken from {place}"]))
            return
    raise InputError(
        f"Could not get {source.file}. Tried {'; '.join(failures) or 'nothing: it has no address'}. "
        "Put the file in a folder and add `--config mirror=FOLDER`, or run the `example` study, which needs no network."
    )


def _places(source: Source, mirror: str | None) -> Iterator[tuple[str, Callable[[Path], object]]]:
    if mirror:
        copy = Path(mirror).expanduser() / source.file
        yield str(copy), partial(shutil.copyfile, copy)
    for address in source.addresses:
        url, member = (address, None) if isinstance(address, str) else (address.url, address.member)
        yield url, partial(_download, url, member)


def _download(url: str, member: str | None, draft: Path) -> None:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT, chunk_size=1 << 16)(url, str(draft), None)
            break
        except requests.RequestException as error:
            answer = error.response
            refused = answer is not None and answer.status_code < 500 and answer.status_code not in TRY_LATER
            hopeless = isinstance(error, requests.ConnectTimeout | requests.exceptions.SSLError)
            if refused or hopeless or attempt == ATTEMPTS:
                raise
            asked = "" if answer is None else answer.headers.get("Retry-After", "")
            time.sleep(min(int(asked), LONGEST_PAUSE) if asked.isdigit() else PAUSE * attempt)
    if member is not None and not _is_web_page(draft):
        with zipfile.ZipFile(draft) as archive:
            content = archive.read({Path(name).name: name for name in archive.namelist()}[member])
        draft.write_bytes(content)


def _is_web_page(path: Path) -> bool:
    with open(path, "rb") as file:
        start = file.read(1000).lower()
    return b"<html" in start or b"<!doctype html" in start


def _verify(source: Source, draft: Path) -> None:
    if _is_web_page(draft):
        raise InputError("a web page, not the data")
    if (found := checksum(draft, source.members)) != source.sha256:
        raise InputError(f"wrong checksum {found}")


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate cannot be trusted" if "CERTIFICATE" in str(error) else "no secure connection (TLS)"
    if isinstance(error, DAMAGED):
        return "a damaged zip"
    if isinstance(error, requests.RequestException):
        return "timed out" if isinstance(error, requests.Timeout) else "no connection, or it broke off"
    return "no such file" if isinstance(error, FileNotFoundError | KeyError) else str(error)
