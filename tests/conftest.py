import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    folder = Path(os.environ.get("PHYLOLEARN_MIRROR", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip("needs the real source files: set PHYLOLEARN_MIRROR to a folder that holds them")
    return folder


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
