from phylolearn.io.store import load
from phylolearn.study.job import job
from phylolearn.study.prepare import prepare

with job(snakemake) as step:
    climate = load(snakemake.input.climate[0])[0] if snakemake.input.climate else None
    prepare(step.study, climate).save(snakemake.output[0])
