import json
from pathlib import Path

from phylolearn.io.job import job

with job(snakemake):
    Path(snakemake.output[0]).write_text(json.dumps(snakemake.params.labels))
