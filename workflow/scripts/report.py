from pathlib import Path

from phylolearn.report.page import write_report
from phylolearn.study.job import job

with job(snakemake) as step:
    write_report(step, snakemake.input.data, snakemake.input.sections, Path("results", snakemake.wildcards.study))
