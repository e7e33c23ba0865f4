from pathlib import Path

from phylolearn.io.job import job
from phylolearn.study.example import write_example

with job(snakemake):
    write_example(Path(snakemake.output[0]).parent)
