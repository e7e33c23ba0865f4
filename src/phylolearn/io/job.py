"""What every job of the workflow shares: its log, and its failure in one line."""

import gc
import logging
import resource
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from phylolearn.errors import InputError

FAILED = "phylolearn: "


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Send messages and warnings to the job's log. A failure ends the log with its cause."""
    logging.basicConfig(filename=snakemake.log[0], filemode="w", format="%(message)s", encoding="utf-8")
    logging.captureWarnings(True)
    log = logging.getLogger("phylolearn")
    log.setLevel(logging.INFO)
    start = time.process_time()
    try:
        yield
    except Exception as error:
        cause = str(error)
        if not isinstance(error, InputError | OSError):
            log.error(traceback.format_exc())
            cause = f"{type(error).__name__}: {cause} (details in {snakemake.log[0]})"
        log.error(f"{FAILED}{snakemake.rule} failed. {' '.join(cause.split())}")
        sys.exit(1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    log.info(f"Used {start:.2f} s of CPU for imports, {time.process_time() - start:.2f} s beyond, and {peak:.0f} MB.")
    gc.freeze()  # or Python spends a quarter of a short job on collecting its imports at exit
