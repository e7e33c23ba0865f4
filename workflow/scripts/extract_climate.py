from phylolearn.io.store import store
from phylolearn.study.candidates import extract_climate
from phylolearn.study.job import job

with job(snakemake) as step:
    store(snakemake.output[0], extract_climate(step.study, step.extra["named"]))
