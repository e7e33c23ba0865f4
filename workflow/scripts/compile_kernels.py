from phylolearn.analyses.warm_up import warm_up
from phylolearn.io.job import job

with job(snakemake):
    warm_up()
