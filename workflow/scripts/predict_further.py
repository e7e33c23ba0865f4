from phylolearn.analyses.analysis import Data
from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result
from phylolearn.learn.attachment import predict_further, taxa_of, validate_attachment

with job(snakemake):
    files = snakemake.input
    data, taxa = Data.read(files, snakemake.params.targets), taxa_of(read_result(files.species, "species"))
    further, terms = read_result(files.taxa, "species"), read_result(files.terms, "species").astype(float)
    write_result(predict_further(data.tree, taxa, data.X, data.Y, further, terms), snakemake.output.predictions)
    write_result(
        validate_attachment(data.tree, taxa, data.X, data.Y, snakemake.params.seed), snakemake.output.validation
    )
