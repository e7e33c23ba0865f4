from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result
from phylolearn.study.further import read_further

with job(snakemake):
    predictors = read_result(snakemake.input.predictors)["variable"].tolist()
    taxa, terms, design = read_further(
        snakemake.params.study, read_result(snakemake.input.species, "species"), predictors
    )
    write_result(taxa, snakemake.output.taxa)
    write_result(terms, snakemake.output.terms)
    write_result(design, snakemake.output.design)
