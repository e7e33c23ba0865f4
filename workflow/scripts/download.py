from phylolearn.io.download import fetch
from phylolearn.io.job import job
from phylolearn.study.project import read_sources

with job(snakemake):
    sources = read_sources(snakemake.config)
    source = {source["file"]: source for source in sources.values()}[snakemake.wildcards.file]
    fetch(source, snakemake.output[0], snakemake.config["mirror"])
