from phylolearn.analyses.analysis import Data
from phylolearn.analyses.regressions import regress
from phylolearn.io.job import job
from phylolearn.io.results import write_result
from phylolearn.tree.write import stored_trees

with job(snakemake):
    data = Data.read(snakemake.input, snakemake.params.targets)
    coefficients, fits = regress(stored_trees(snakemake.input.trees), data.X, data.Y, snakemake.params.models)
    write_result(coefficients, snakemake.output.coefficients)
    write_result(fits, snakemake.output.fits)
