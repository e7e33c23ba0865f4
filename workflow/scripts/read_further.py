from phylolearn.io.store import store
from phylolearn.study.dataset import Dataset
from phylolearn.study.further import read_further
from phylolearn.study.job import job

with job(snakemake) as step:
    store(snakemake.output[0], read_further(step.study, Dataset.load(snakemake.input.dataset)))
