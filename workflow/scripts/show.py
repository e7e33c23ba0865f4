from pathlib import Path

from phylolearn.analyses.declaration import joined
from phylolearn.io.store import load
from phylolearn.report.sections import show
from phylolearn.study.dataset import Dataset
from phylolearn.study.job import job

with job(snakemake) as step:
    results = joined(load(path)[0] for path in snakemake.input.results)
    folder = Path(snakemake.input.dataset).parents[1]
    show(step, Dataset.load(snakemake.input.dataset), results, folder, snakemake.output.section)
