from pathlib import Path

from phylolearn.study.example import write_example
from phylolearn.study.job import logged

with logged(snakemake):
    write_example(Path(snakemake.output[0]).parent)
