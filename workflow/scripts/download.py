from phylolearn.io.download import fetch
from phylolearn.study.job import logged
from phylolearn.study.project import read_sources

with logged(snakemake):
    sources = {source.file: source for source in read_sources(snakemake.config["sources"]).values()}
    fetch(sources[snakemake.wildcards.file], snakemake.output[0], snakemake.config["mirror"])
