"""Checksums of inputs."""

import hashlib
import zipfile
from fnmatch import fnmatchcase
from pathlib import Path


def checksum(path: str | Path, members: str | None = None) -> str:
    """SHA-256 of a file; or of the names and SHA-256s of a folder's files or of a zip's matching members.

    Publishers repack archives, so an archive's own bytes say little.
    """
    path, whole = Path(path), hashlib.sha256()
    if path.is_dir():
        for file in sorted(file for file in path.rglob("*") if file.is_file()):
            whole.update(file.relative_to(path).as_posix().encode() + bytes.fromhex(checksum(file)))
    elif members is not None:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(name for name in archive.namelist() if fnmatchcase(name, members)):
                with archive.open(name) as member:
                    whole.update(name.encode() + hashlib.file_digest(member, "sha256").digest())  # type: ignore[call-overload]
    else:
        with open(path, "rb") as stream:
            whole = hashlib.file_digest(stream, "sha256")
    return whole.hexdigest()
